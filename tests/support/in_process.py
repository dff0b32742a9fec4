"""`docevals`, called in the tests' own process. A new one takes seconds to import litellm."""

import contextlib
import io
import os
import sys
from unittest import mock

from docevals_tasks.cli.main import main
from tests.support.project import Run


def cli_here(project, *args):
    """As `project.cli`, for a command that sends requests."""
    argv = ["docevals", *args]
    with (
        contextlib.chdir(project.root),
        mock.patch.dict(os.environ, project.env, clear=True),
        mock.patch.object(sys, "argv", argv),
        contextlib.redirect_stdout(io.StringIO()) as stdout,
        contextlib.redirect_stderr(io.StringIO()) as stderr,
    ):
        code = main()
    assert "Traceback (most recent call last)" not in stderr.getvalue(), stderr.getvalue()
    return Run(argv, code, stdout.getvalue(), stderr.getvalue())


def run_here(project, *args):
    return cli_here(project, "run", "--format", "json", *args)
