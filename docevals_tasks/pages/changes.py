"""Which files differ from a git revision, uncommitted edits included."""

import os
import subprocess

from docevals_tasks.errors import UsageError


def changed_paths(ref: str, repository: str) -> set[str]:
    """Since the commit where `ref` and HEAD parted, so that others' later work doesn't count."""

    def git(*arguments: str) -> str:
        done = subprocess.run(["git", *arguments], cwd=repository, capture_output=True)
        if done.returncode:
            why = os.fsdecode(done.stderr).strip().partition("\n")[0]
            why = why or "it shares no commit with HEAD; a shallow clone needs more history"
            raise UsageError(f"--since {ref}: {why}")
        return os.fsdecode(done.stdout)

    base = git("merge-base", "--end-of-options", ref, "HEAD").strip()
    names = git("diff", "--name-only", "--no-renames", "--no-relative", "-z", base, "--")
    names += git("ls-files", "--others", "--exclude-standard", "-z")
    return {os.path.normpath(os.path.join(repository, n)) for n in names.split("\0") if n}
