"""What a pair's task does. It may run in another process, so a job carries all that it needs."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from docevals_tasks.config.settings import Context
from docevals_tasks.errors import SourceError
from docevals_tasks.files import read_bytes
from docevals_tasks.graders import grader_for
from docevals_tasks.graph.ledger import CLEAN, Inputs, Stamp, input_paths, stamp, to_record
from docevals_tasks.model import Grade, Pair
from docevals_tasks.store import record_writer

_CLEAN_RECORD = to_record(CLEAN)


class Job(NamedTuple):
    """Pairs of one grader. A pair whose target is None is graded and not stored."""

    context: Context
    pairs: Sequence[Pair]
    targets: Sequence[str | None]
    inputs: Sequence[Inputs | None]
    grades: Sequence[Grade] | None = None  # when an earlier task has fetched them


class Done(NamedTuple):
    grades: list[Grade]
    store_error: str | None = None


def run_job(job: Job) -> Done:
    spec = job.pairs[0].eval
    # Other graders are handed the page's bytes; a command reads the file when it pleases.
    stamps = [stamp(pair.page.path) for pair in job.pairs] if spec.grader == "command" else None
    found: Iterable[Grade] = job.grades or grader_for(spec).grade(job.pairs, job.context)
    grades, store_error = [], None
    checked: dict[int, bool] = {}
    with record_writer() as write:
        for index, grade in enumerate(found):
            grades.append(grade)
            clean = grade == CLEAN
            target, inputs = job.targets[index], job.inputs[index]
            if store_error or not (target and inputs and (clean or grade.settled)):
                continue
            if stamps and not _page_is_unchanged(job.pairs[index], stamps[index]):
                continue
            if inputs.paths:
                if id(inputs) not in checked:
                    checked[id(inputs)] = _are_unchanged(inputs, job.pairs[index], job.context)
                if not checked[id(inputs)]:
                    continue
            try:
                write(target, _CLEAN_RECORD if clean else to_record(grade))
            except OSError as error:
                store_error = error.strerror
    return Done(grades, store_error)


def _page_is_unchanged(pair: Pair, before: Stamp) -> bool:
    try:
        return read_bytes(pair.page.path) == pair.page.data and stamp(pair.page.path) == before
    except (OSError, SourceError):
        return False


def _are_unchanged(inputs: Inputs, pair: Pair, context: Context) -> bool:
    """Stamps can only withhold a result here. They never vouch for one from an earlier run."""
    same_files = input_paths(pair, context) == inputs.paths
    return same_files and tuple(map(stamp, inputs.paths)) == inputs.stamps
