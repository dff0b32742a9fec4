"""Replies on disk, one file each, named by what was asked and nothing else."""

import contextlib
import json
import os
from collections.abc import Callable

from docevals_tasks.llm.request import Job, Reply, Request
from docevals_tasks.store import digest, read_record, write_record

_KEPT = ("value", "input_tokens", "output_tokens", "duration_ms")


def key_of(request: Request) -> str:
    how = [request.model.label, request.temperature, request.sample]
    return digest(json.dumps(how), *request.texts)


def load(folder: str, key: str) -> Reply | None:
    """A record is sealed, and was validated before it was stored."""
    record = read_record(os.path.join(folder, key))
    return Reply(**record, cached=True) if record else None


def save(folder: str, key: str, reply: Reply) -> None:
    write_record(os.path.join(folder, key), {name: getattr(reply, name) for name in _KEPT})


def forget(folder: str, key: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(os.path.join(folder, key))


def unsent(job: Job, recall: Callable[[str], Reply | None], why: Reply) -> list[Reply]:
    """The replies of a job that does not start: those that are cached, and `why` for the rest."""
    return [recall(key_of(request)) or why for request in job.requests] + [why] * len(job.then_like)
