"""litellm's lists of providers and models. They are read as files: its import takes seconds."""

import functools
import importlib.util
import json
import os
from collections.abc import Mapping
from typing import Any


def provider_names() -> Mapping[str, object]:
    names: Mapping[str, object] = _packaged("provider_endpoints_support_backup.json")["providers"]
    return names


def entry_for(provider: str, model: str) -> Mapping[str, Any]:
    """A model's prices and limits. Empty for one that litellm doesn't know."""
    entries = _packaged("model_prices_and_context_window_backup.json")
    entry: Mapping[str, Any] = entries.get(f"{provider}/{model}") or entries.get(model, {})
    return entry if entry.get("litellm_provider", "").startswith(provider) else {}


@functools.cache
def _packaged(name: str) -> Any:
    package = importlib.util.find_spec("litellm")
    assert package and package.origin
    with open(os.path.join(os.path.dirname(package.origin), name), "rb") as stream:
        return json.load(stream)
