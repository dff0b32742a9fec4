"""One module for each grader, all of one shape. They know nothing of doit, targets or printing."""

import importlib
from collections.abc import Iterator, Sequence
from typing import Protocol, cast

from docevals_tasks.config.settings import Context
from docevals_tasks.model import Eval, Grade, Pair


class Grader(Protocol):
    def identity(self, spec: Eval, context: Context) -> object:
        """All about the eval that can change a grade, the grader's version included, as JSON.

        It holds no absolute path, so that a moved checkout stays warm.
        """

    def inputs(self, pair: Pair, context: Context) -> Sequence[str] | None:
        """The paths read besides the page and a file target. None is unknown: never cached."""

    def batches(self, pairs: Sequence[Pair], context: Context) -> list[Sequence[Pair]]:
        """Stale pairs, split into the groups that are best graded in one call."""

    def grade(self, pairs: Sequence[Pair], context: Context) -> Iterator[Grade]:
        """One grade for each pair, in order. A failure to reach a verdict is a grade too."""


BATCH_FROM = 200  # stale pairs; below this, a task for each is cheap enough
KILLED = "Killed before exiting"  # starts a finding that no baseline may hide

# Imported on first use: a run pays only for the graders that its evals name.
_MODULES = {"ai": "judge", "command": "command", "human": "human", "tool:regex": "regex"}


def grader_for(spec: Eval) -> Grader:
    return cast(Grader, importlib.import_module(f"{__name__}.{_MODULES[spec.grader]}"))


def inputs_vary_by_page(spec: Eval) -> bool:
    """False when the eval reads the same other files on every page."""
    if spec.target.kind == "file":
        return True
    return spec.grader == "command" and (
        spec.source == "page" or any("{file}" in word != "{file}" for word in spec.command or ())
    )


def singly_if_few(pairs: Sequence[Pair]) -> list[Sequence[Pair]]:
    """For cheap work: past a few hundred pairs, a task for each costs more than the grading."""
    return [[pair] for pair in pairs] if len(pairs) < BATCH_FROM else [pairs]
