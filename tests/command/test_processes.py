import contextlib
import os
import signal
import subprocess
import sys

import pytest

from docevals_tasks.graders.command.pipes import PolledOutput, ThreadedOutput
from tests.command.samples import messages, posix_only, sh, soon

pytestmark = posix_only


def is_gone(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True)
    return state.stdout.strip()[:1] in ("", "Z")


def test_nothing_of_a_command_outlives_it(project):
    evals = {
        "times-out": sh("sleep 60 & echo $! >> pids; trap '' TERM; wait", timeout_ms=500),
        "holds-the-pipe": sh("sleep 60 & echo $! >> pids; echo said; exit 1"),
        "lets-go": sh("sleep 60 > /dev/null 2>&1 & echo $! >> pids"),
        "closes-its-pipes": sh("echo $$ >> pids; exec sleep 60 >&- 2>&-", timeout_ms=500),
    }
    run = project.configure(evals).write({"docs/a.md": "A.\n"}).cli("run", "-f", "json", timeout=30)
    assert {name: messages(result) for (_, name), result in run.results.items()} == {
        "times-out": ["Command timed out after 500ms"],
        "holds-the-pipe": ["Exit code 1: said"],
        "lets-go": [],
        "closes-its-pipes": ["Command timed out after 500ms"],
    }
    pids = project.read("pids").split()
    assert len(pids) == 4 and soon(lambda: all(map(is_gone, pids)))


@pytest.mark.parametrize(
    ("argv", "stop"),
    [
        ("docevals run", signal.SIGKILL),
        ("docevals run", signal.SIGINT),
        ("doit docevals", signal.SIGTERM),
        ("doit -n 2 -P process docevals", signal.SIGKILL),
    ],
)
def test_no_command_outlives_the_run(project, argv, stop):
    project.configure({"slow": sh("sleep 60 & sleep 0.1; echo $! $$ > p; mv p pids; wait")})
    with project.write({"docs/a.md": "A.\n"}).start(*argv.split(), start_new_session=True) as run:
        try:
            assert soon((project.root / "pids").exists)
            run.send_signal(stop)
            assert run.wait(15) != 0
            assert soon(lambda: all(map(is_gone, project.read("pids").split())))
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(run.pid, signal.SIGKILL)  # doit's own workers


@pytest.mark.parametrize("kind", [PolledOutput, ThreadedOutput])
def test_both_ways_of_reading_drain_both_pipes(kind):
    code = "import os; os.write(2, b'e' * 10**6); os.write(1, b'a\\r\\nb'); input()"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-S", "-c", code], bufsize=0, **pipes) as process:
        output = kind(process.stdout, process.stderr)
        assert not output.read_for(0.02)
        process.stdin.write(b"\n")
        assert output.read_for(15)
        assert output.finish() == ["a\nb", "e" * 10**6]
