"""The `ai` grader: independent votes by a model on whether a page satisfies an assertion."""

import contextlib
from collections.abc import Iterator, Sequence

from docevals_tasks.config.settings import Context
from docevals_tasks.errors import UsageError
from docevals_tasks.graders.judge.ensemble import chunk_chars, voters
from docevals_tasks.llm import models
from docevals_tasks.model import Eval, Grade, Pair

# Raise it with any change to the prompts, or to how replies become votes.
VERSION = 1


def identity(spec: Eval, context: Context) -> object:
    try:
        judges: object = [
            [model.label, model.settings.context_tokens] for model in voters(spec, context)
        ]
    except UsageError:
        judges = None  # no grade is stored under this
    return {
        "version": VERSION,
        "assertion": spec.assertion,
        "evidence": spec.evidence,
        "examples": [list(spec.pass_examples), list(spec.fail_examples)],
        "target": list(spec.target),
        "judges": judges,
        "temperature": context.config.judge.temperature,
        "chunkChars": chunk_chars(context),
    }


def inputs(pair: Pair, context: Context) -> Sequence[str] | None:
    return ()


def batches(pairs: Sequence[Pair], context: Context) -> list[Sequence[Pair]]:
    """A single one, since all requests share a rate limit and a budget."""
    return [pairs] if pairs else []


def grade(pairs: Sequence[Pair], context: Context) -> Iterator[Grade]:
    from docevals_tasks.graders.judge.hearing import hear

    return iter(hear(pairs, context))


def estimate(pairs: Sequence[Pair], context: Context) -> str:
    """What `--estimate` prints. Nothing is sent."""
    from docevals_tasks.graders.judge.hearing import forecast

    return forecast(pairs, context)


def check(context: Context) -> None:
    """Refuse a choice of model, in the flags or the config, that no key could make work."""
    with contextlib.suppress(models.NoProvider):  # each judged pair says so, and the rest run
        models.panel(context)
    if context.options.offline and not models.is_named(context):
        raise UsageError(
            "--offline needs to know whose verdicts to read: "
            "set providers.provider and providers.model in the config"
        )
