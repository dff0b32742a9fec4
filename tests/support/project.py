"""A docs project in a temporary folder, and the real commands run in it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import yaml

BIN = Path(sys.executable).parent
REPOSITORY = Path(__file__).parents[2]

NO_TODO = {
    "assertion": "The page has no TODO.",
    "grader": "tool:regex",
    "options": {"pattern": r"\bTODO\b", "match": "not-contains"},
}


class Run(subprocess.CompletedProcess):
    """A finished command. The properties need `--format json`."""

    @property
    def report(self):
        assert self.stdout.startswith(("{", "[")), self
        return json.loads(self.stdout)

    @property
    def results(self):
        """By (file, eval)."""
        return {(r["file"], r["evalName"]): r for r in self.report["evalResults"]}

    @property
    def outcomes(self):
        return {key: result["outcome"] for key, result in self.results.items()}

    @property
    def only(self):
        (result,) = self.report["evalResults"]
        return result

    @property
    def usage(self):
        return self.report["usage"]


def verdicts(run):
    """The JSON report, less what tells a first run from a repeat."""

    def stable(mapping):
        return {k: v for k, v in mapping.items() if k not in ("usage", "durationMs", "cached")}

    assert run.stdout, run
    return json.loads(run.stdout, object_hook=stable)


class Project:
    def __init__(self, root):
        self.root = Path(root)
        # Nothing else is inherited, so that no real key can reach a provider.
        self.env = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "PYTHONUTF8": "1"}
        self.env |= {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
        self.write(
            {
                "dodo.py": "from docevals_tasks import docevals_tasks\n"
                "globals().update(docevals_tasks())\n"
            }
        )

    def write(self, files):
        """Text is written as it stands, with no change to its line endings."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def configure(self, evals=None, root=None, **settings):
        """A config in which every page under docs/ gets `evals`, by default `no-todo`.

        `settings` go under `docevals`, and `root` beside it.
        """
        evals = {"no-todo": NO_TODO} if evals is None else evals
        defaults = {"suite": "default", **settings.pop("defaults", {})}
        docevals = {"evals": evals, "suites": {"default": {"evals": list(evals)}}, **settings}
        config = {
            "collections": [{"name": "site", "paths": ["docs"]}],
            "docevals": {"defaults": defaults, **docevals},
            **(root or {}),
        }
        return self.write({"manni.config.yaml": yaml.safe_dump(config, sort_keys=False)})

    def start(self, *argv, cwd=".", **popen):
        popen = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE} | popen
        return subprocess.Popen(
            argv,
            cwd=self.root / cwd,
            env=self.env,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            **popen,
        )

    def call(self, *argv, cwd=".", timeout=120):
        with self.start(*argv, cwd=cwd) as process:
            try:
                stdout, stderr = process.communicate(timeout=timeout)
            finally:
                process.kill()
        assert "Traceback (most recent call last)" not in stderr, stderr
        return Run(argv, process.returncode, stdout, stderr)

    def cli(self, *args, **how):
        return self.call("docevals", *args, **how)

    def doit(self, *args, **how):
        return self.call("doit", *args, **how)

    def run(self, *args, **how):
        """`doit docevals`, with a JSON report."""
        return self.doit("docevals", "--format", "json", *args, **how)

    def git(self, *args):
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
        done = self.call("git", *identity, *args)
        assert done.returncode == 0, done
        return done.stdout
