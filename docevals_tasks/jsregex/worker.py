"""The process that matches. The engine holds the GIL and can't be interrupted, so it gets its own.

It is run as a script, and imports little so as to start fast. It reads lists of questions, and
writes each answer at once, so that its parent knows which question it died on.
"""

import contextlib
import faulthandler
import marshal
import os
import struct
import sys
import time

TIME_LIMIT_SECONDS = 5
MEMORY_LIMIT_BYTES = 2**30
SIZE = struct.Struct("<Q")
ANSWER = struct.Struct("<III")  # the count, and the first match's start and end
READY = b"!"
# Without the `u` flag, JavaScript sees an astral character as two surrogates. UTF-8 has no
# surrogates, so each is given a stand-in from a private plane, in the text and the pattern alike.
STAND_IN_SHIFT = 0xF0000 - 0xD800

# The engine's pattern and flags, a cheap pattern that every match holds, and JavaScript's flags.
Program = tuple[str, str, str, str]

_NO_MATCH = ANSWER.pack(0, 0, 0)
_REARM_SECONDS = 0.1  # arming the watchdog starts a thread, which costs more than most matches


def with_stand_ins(text: str) -> str:
    """The text with one character for each UTF-16 code unit."""
    if text.isascii() or len(text.encode("utf-16-le")) == 2 * len(text):
        return text
    import re

    def halves(found: re.Match[str]) -> str:
        units = struct.unpack("<HH", found[0].encode("utf-16-le"))
        return "".join(chr(unit + STAND_IN_SHIFT) for unit in units)

    return re.sub("[\U00010000-\U0010ffff]", halves, text)


class _Matcher:
    def __init__(self, program: Program) -> None:
        from regress import Regex

        source, engine_flags, hint, flags = program
        self.regex = Regex(source, engine_flags)
        self.hint = Regex(hint, engine_flags) if hint else None
        self.sticky = "y" in flags
        self.by_unit = "u" not in flags and "v" not in flags

    def answer(self, text: str, counted: bool) -> bytes:
        if self.hint and not self.hint.find(text):
            return _NO_MATCH
        subject = with_stand_ins(text) if self.by_unit else text
        first = self.regex.find(subject)
        if first is None or (self.sticky and first.range().start):
            return _NO_MATCH
        start, end = first.range().start, first.range().stop
        if not text.isascii():
            start, end = (_characters(subject, size, subject is not text) for size in (start, end))
        return ANSWER.pack(self._count(subject) if counted else 1, start, end)

    def _count(self, subject: str) -> int:
        matches = list(self.regex.find_iter(subject) or ())
        if not self.sticky:
            return len(matches)
        # The engine ignores `y`, under which each match must start where the last one ended.
        data, position = subject.encode(), 0
        for count, match in enumerate(matches):
            span = match.range()
            if span.start != position:
                return count
            position = span.stop
            if span.start == span.stop:
                position += len(data[position : position + 4].decode(errors="ignore")[:1].encode())
        return len(matches)


def _characters(subject: str, size: int, has_stand_ins: bool) -> int:
    """How many whole characters of the text lie in the first `size` bytes of the subject."""
    before = subject.encode()[:size]
    stand_ins = before.count(b"\xf3") if has_stand_ins else 0  # the first byte of each
    return len(before.decode()) - (stand_ins + 1) // 2


def _confine() -> None:
    if sys.platform == "win32":
        return
    import fcntl
    import resource

    for limit, size in ((resource.RLIMIT_AS, MEMORY_LIMIT_BYTES), (resource.RLIMIT_CORE, 0)):
        with contextlib.suppress(ValueError, OSError):  # already lower, or refused, as on macOS
            resource.setrlimit(limit, (size, size))
    if sys.platform == "linux":
        # The parent's death closes this pipe, and the SIGIO ends even a match that is under way.
        # Elsewhere the watchdog or the end of the input does it.
        fcntl.fcntl(sys.stderr, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(sys.stderr, fcntl.F_SETFL, os.O_ASYNC)


def _serve() -> None:
    source, sink = sys.stdin.buffer, sys.stdout.fileno()
    matchers: dict[Program, _Matcher] = {}
    os.write(sink, READY)
    while header := source.read(SIZE.size):
        armed = float("-inf")
        for text, program, counted in marshal.loads(source.read(*SIZE.unpack(header))):
            if (now := time.monotonic()) - armed > _REARM_SECONDS:
                # The one watchdog that needs neither the GIL nor signals.
                faulthandler.dump_traceback_later(TIME_LIMIT_SECONDS + _REARM_SECONDS, exit=True)
                armed = now
            if program not in matchers:
                matchers[program] = _Matcher(program)
            os.write(sink, matchers[program].answer(text, counted))
        faulthandler.cancel_dump_traceback_later()
        if len(matchers) > 1000:
            matchers.clear()


if __name__ == "__main__":
    sys.path.append(sys.argv[1])  # where the engine is, since `site` is skipped
    _confine()
    _serve()
