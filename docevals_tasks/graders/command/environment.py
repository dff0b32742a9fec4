"""Which environment variables a command sees."""

import functools
import os
import re

from docevals_tasks.config.settings import Config
from docevals_tasks.model import Eval

_BASICS = re.compile(
    r"PATH|HOME|LANG|LC_\w+|TZ|TMPDIR|TE?MP|PYTHONUTF8|SYSTEMROOT|PATHEXT|COMSPEC|USERPROFILE"
)
_PROVIDER_KEYS = re.compile(
    r"(ANTHROPIC|OPENAI|OPENROUTER|GEMINI|GOOGLE|AZURE|OLLAMA|MISTRAL|GROQ|LITELLM)\w*_(KEY|TOKEN)"
)
# Litellm knows over a hundred providers, so whatever looks like a key of one is held back too.
_LIKELY_KEYS = re.compile(
    r"\w*_API_?(KEY|TOKEN)|HF_TOKEN|AWS_\w*(KEY|TOKEN)\w*|AZURE_(CLIENT_SECRET|PASSWORD)"
    r"|(GOOGLE_APPLICATION|VERTEX\w*)_CREDENTIALS"
)


def environment_for(spec: Eval, config: Config) -> dict[str, str]:
    """No command gets a provider's key. A page's, or a model's, gets only the basics."""
    configured = frozenset(provider.api_key_env for provider in config.providers.values())
    minimal = spec.source == "page" or spec.is_scripted
    return {
        name: os.environ[name]
        for name in _visible(tuple(os.environ), configured, config.scripts.pass_env, minimal)
    }


@functools.cache
def _visible(
    names: tuple[str, ...],
    configured: frozenset[str | None],
    passed: tuple[str, ...],
    minimal: bool,
) -> list[str]:
    return [
        name
        for name in names
        if name not in configured
        and not _PROVIDER_KEYS.fullmatch(name)
        and (
            name in passed
            or (_BASICS.fullmatch(name) if minimal else not _LIKELY_KEYS.fullmatch(name))
        )
    ]
