"""Who votes on an eval, and how much they read at once."""

from docevals_tasks.config.settings import Context
from docevals_tasks.llm.models import Model, panel
from docevals_tasks.model import Eval


def voters(spec: Eval, context: Context) -> list[Model]:
    """The model of each run."""
    models = panel(context, spec)
    runs = context.options.runs or spec.runs or context.config.judge.ensemble_runs
    return [models[run % len(models)] for run in range(runs)]


def chunk_chars(context: Context) -> int | None:
    return context.options.chunk_chars or context.config.judge.chunk_chars
