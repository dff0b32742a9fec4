"""Runs patterns in worker processes, so that one that never ends costs only its own answer."""

import atexit
import contextlib
import marshal
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import regress

from docevals_tasks.jsregex import worker
from docevals_tasks.jsregex.worker import ANSWER, READY, SIZE, TIME_LIMIT_SECONDS, Program

MAX_FAILURES = 3  # of one pattern, before it is given up
MAX_FAILURES_IN_ALL = 9  # before every pattern is: a page can bring a thousand of its own
# A chunk's answers fit the smallest pipe, so a worker never waits for us with its watchdog armed.
_CHUNK_QUESTIONS = 4096 // ANSWER.size
_CHUNK_CHARS = 4_000_000

# A text, what to look for, and whether matches after the first need counting.
Question = tuple[str, Program, bool]


class Matches(NamedTuple):
    """`start` and `end` are the first match's, in characters."""

    total: int
    start: int
    end: int


class Failure(NamedTuple):
    """There is no answer. `what` follows the pattern's name in a sentence."""

    what: str


_NO_MATCHES = Matches(0, 0, 0)
_GIVEN_UP = Failure(f"was not tried, after failing to finish {MAX_FAILURES} times,")
_ALL_GIVEN_UP = Failure(f"was not tried, after {MAX_FAILURES_IN_ALL} matches failed to finish,")


class _Worker:
    def __init__(self) -> None:
        # Without `site` and the package around it, a worker starts in a few milliseconds.
        folders = os.path.dirname(worker.__file__), os.path.dirname(regress.__path__[0])
        script = "import sys; sys.path += sys.argv[1:]; import worker; worker.serve()"
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", script, *folders],
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            bufsize=0,  # a buffer has a lock, which another thread may hold at a fork
        )
        assert self.process.stdin and self.process.stdout and self.process.stderr
        self.pipes = self.process.stdin, self.process.stdout, self.process.stderr
        _alive.add(self)

    @cached_property
    def started(self) -> bool:
        """Waits to see."""
        return self.pipes[1].read(len(READY)) == READY

    def send(self, questions: list[Question]) -> None:
        payload = marshal.dumps(questions)  # which writes a text once, however often it occurs
        with contextlib.suppress(OSError):  # a dead worker shows as missing answers
            self.pipes[0].write(SIZE.pack(len(payload)))
            rest = memoryview(payload)
            while rest:
                rest = rest[self.pipes[0].write(rest) :]

    def receive(self, count: int) -> list[Matches]:
        """Fewer than `count` answers when the worker died."""
        data, size = bytearray(), count * ANSWER.size
        while self.started and len(data) < size and (more := self.pipes[1].read(size - len(data))):
            data += more
        return [Matches(*row) if row[0] else _NO_MATCHES for row in ANSWER.iter_unpack(data)]

    def cause_of_death(self) -> Failure:
        said = self.pipes[2].read().decode(errors="replace").strip()
        if said.startswith("Timeout"):
            return Failure(f"timed out after {TIME_LIMIT_SECONDS} s")
        if "memory" in said.lower():
            return Failure("ran out of memory")
        detail = said.rpartition("\n")[2] or f"exit code {self.process.wait()}"
        return Failure(f"{'crashed' if self.started else 'could not start'} ({detail})")

    def disown(self) -> None:
        _alive.discard(self)
        for pipe in self.pipes:
            pipe.close()

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        self.disown()


_alive: set[_Worker] = set()
_idle: list[_Worker] = []
_failures: Counter[Program] = Counter()


def search_all(questions: Iterable[Question]) -> Iterator[Matches | Failure]:
    """An answer to each question, in order. The worker stays a chunk ahead of the caller."""
    exchange: _Exchange | None = None
    try:
        for chunk in _chunks(questions):
            answers = exchange.finish() if exchange else ()
            exchange = _Exchange(chunk)
            yield from answers
        if exchange:
            yield from exchange.finish()
    finally:
        if exchange and exchange.worker:
            exchange.worker.stop()


def prepare_for_run() -> None:
    """Give every pattern a fresh chance, and let a worker start while the caller gets ready."""
    _failures.clear()
    with contextlib.suppress(OSError):  # the first question will meet it again
        _idle.append(_borrow_worker())


class _Exchange:
    """Questions that a worker is busy with, until `finish` collects the answers."""

    def __init__(self, questions: list[Question]) -> None:
        self.questions = questions
        self.answers: list[Matches | Failure] = [_GIVEN_UP] * len(questions)
        self.worker: _Worker | None = None
        self._ask(0)

    def _ask(self, start: int) -> None:
        if sum(list(_failures.values())) >= MAX_FAILURES_IN_ALL:
            self.answers[start:] = [_ALL_GIVEN_UP] * (len(self.answers) - start)
            return
        hopeless = {program for program, n in list(_failures.items()) if n >= MAX_FAILURES}
        self.asked = [
            index
            for index in range(start, len(self.questions))
            if not hopeless or self.questions[index][1] not in hopeless
        ]
        if not self.asked:
            return
        try:
            self.worker = _borrow_worker()
        except OSError as error:
            for index in self.asked:
                self.answers[index] = Failure(f"could not start ({error.strerror})")
        else:
            self.worker.send([self.questions[index] for index in self.asked])

    def finish(self) -> list[Matches | Failure]:
        while busy := self.worker:
            received = busy.receive(len(self.asked))
            for index, answer in zip(self.asked, received, strict=False):
                self.answers[index] = answer
            self.worker = None
            if len(received) == len(self.asked):
                _idle.append(busy)
            else:
                fatal = self.asked[len(received)]
                self.answers[fatal] = busy.cause_of_death()
                busy.stop()
                _failures[self.questions[fatal][1]] += 1
                self._ask(fatal + 1)
        return self.answers


def _chunks(questions: Iterable[Question]) -> Iterator[list[Question]]:
    chunk: list[Question] = []
    chars, last_text = 0, None
    for question in questions:
        if question[0] is not last_text:
            last_text = question[0]
            chars += len(last_text)
        if len(chunk) == _CHUNK_QUESTIONS or (chunk and chars > _CHUNK_CHARS):
            yield chunk
            chunk, chars = [], 0
        chunk.append(question)
    if chunk:
        yield chunk


def _borrow_worker() -> _Worker:
    with contextlib.suppress(IndexError):  # `pop` is atomic, so threads need no lock
        while (idle := _idle.pop()).process.poll() is not None:
            idle.stop()
        return idle
    return _Worker()


@atexit.register
def _stop_workers() -> None:
    for each in list(_alive):
        each.stop()


def _disown_workers() -> None:
    """A forked child must neither talk to its parent's workers nor hold their pipes open."""
    _idle.clear()
    for each in list(_alive):
        each.disown()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_disown_workers)
