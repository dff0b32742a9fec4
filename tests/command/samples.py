"""Command evals for tests. Most tests give each scenario its own eval, and share one run."""

import json
import time

import pytest

posix_only = pytest.mark.skipif("os.name != 'posix'", reason="needs sh and process groups")


def sh(script, argument="{file}", **fields):
    """An eval that runs a shell script, in which `$@` is the pages."""
    return command("sh", "-c", script, "sh", argument, **fields)


def command(*argv, **fields):
    fields = {name.replace("_", "-"): value for name, value in fields.items()}
    return {"grader": "command", "command": list(argv), **fields}


def page_with(**evals):
    entries = [{"id": name, **fields} for name, fields in evals.items()]
    return f"---\nevals: {json.dumps(entries)}\n---\nText.\n"


def messages(result):
    return [finding["message"] for finding in result.get("findings", ())]


def places(result):
    return [(f["line"], f.get("col"), f["message"]) for f in result["findings"] if "line" in f]


def is_diagnostic(result):
    return result["outcome"] == "fail" and result["findings"][0].get("diagnostic", False)


def soon(condition):
    deadline = time.monotonic() + 15
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return met
