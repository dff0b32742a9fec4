"""Tests for documentation, run as a build."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from docevals_tasks.errors import UsageError
    from docevals_tasks.graph.host import docevals_tasks
    from docevals_tasks.integrations.api import evaluate
    from docevals_tasks.model import Finding, Report, Result

__all__ = ["Finding", "Report", "Result", "UsageError", "docevals_tasks", "evaluate"]
__version__ = "0.1.0"

_HOMES = {"docevals_tasks": "graph.host", "evaluate": "integrations.api", "UsageError": "errors"}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that each door pays only for itself."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES.get(name, 'model')}"), name)
