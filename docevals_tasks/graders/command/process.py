"""Run one program within limits on time and output, and leave nothing of it running."""

import contextlib
import functools
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from typing import IO, NamedTuple

MAX_OUTPUT_BYTES = 16_000_000

# Commands run in sessions of their own, out of reach of a signal that kills us. This reads which
# are running, and kills them when its input ends, which is when we are gone.
_GUARDIAN = """
import os, sys
groups = set()
for line in sys.stdin:
    groups ^= {int(line)}
for group in groups:
    try:
        os.killpg(group, 9)
    except OSError:
        pass
"""
_guardian_lock = threading.Lock()


class NoVerdict(Exception):
    """The program didn't start, or had to be stopped."""


class Ended(NamedTuple):
    code: int  # below 0 when a signal killed it
    stdout: str
    stderr: str


def run_process(
    argv: Sequence[str], folder: str, environment: Mapping[str, str], timeout_ms: int
) -> Ended:
    deadline = time.monotonic() + timeout_ms / 1000
    try:
        process = subprocess.Popen(
            argv,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        why = error.strerror if isinstance(error, OSError) else error
        raise NoVerdict(f'Failed to run command "{argv[0]}": {why}') from None
    try:
        _tell_guardian(process.pid)
        assert process.stdout and process.stderr
        readers = (_Reader(process.stdout), _Reader(process.stderr))
        in_time = _wait(process, readers, deadline)
    finally:
        _kill_group(process)
        _tell_guardian(process.pid)
    for reader in readers:
        reader.join(1)  # a daemon that left the group may hold the pipe for ever
    if any(reader.overflowed for reader in readers):
        raise NoVerdict(f"Command printed more than the limit of {MAX_OUTPUT_BYTES // 10**6} MB")
    if not in_time:
        raise NoVerdict(f"Command timed out after {timeout_ms}ms")
    return Ended(process.returncode, *(reader.text() for reader in readers))


class _Reader(threading.Thread):
    def __init__(self, pipe: IO[bytes]) -> None:
        super().__init__(daemon=True)
        self._pipe = pipe
        self._data = bytearray()
        self.overflowed = False
        self.start()

    def run(self) -> None:
        with self._pipe:
            while not self.overflowed and (block := self._pipe.read(1 << 16)):
                self._data += block
                self.overflowed = len(self._data) > MAX_OUTPUT_BYTES

    def text(self) -> str:
        return self._data.decode(errors="replace").replace("\r\n", "\n")


def _wait(process: subprocess.Popen[bytes], readers: Sequence[_Reader], deadline: float) -> bool:
    """False on a time-out. The pipes' end is the quickest sign, unless a child holds them open."""
    while process.poll() is None and not any(reader.overflowed for reader in readers):
        if (left := deadline - time.monotonic()) <= 0:
            return False
        if reading := next((reader for reader in readers if reader.is_alive()), None):
            reading.join(min(left, 0.05))
        else:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(min(left, 1))
    return True


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    elif process.poll() is None:
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    process.wait()


def _tell_guardian(group: int) -> None:
    """Once when a group starts, and again when it is gone."""
    if sys.platform != "win32":
        with _guardian_lock, contextlib.suppress(BrokenPipeError):
            pipe = _guardian(os.getpid()).stdin
            assert pipe
            pipe.write(b"%d\n" % group)


@functools.cache
def _guardian(owner: int) -> subprocess.Popen[bytes]:
    """One for each `owner`, since doit's process runner forks."""
    return subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _GUARDIAN],
        env={name: value for name, value in os.environ.items() if name == "LD_LIBRARY_PATH"},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        start_new_session=True,
    )
