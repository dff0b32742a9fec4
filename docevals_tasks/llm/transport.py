"""One attempt, through litellm."""

import asyncio
import contextlib
import email.utils
import json
import os
import re
import time
from collections.abc import AsyncIterator
from typing import Any, NamedTuple

from docevals_tasks.llm import faults
from docevals_tasks.llm.limits import limits_of
from docevals_tasks.llm.loader import load_litellm
from docevals_tasks.llm.models import LLAMA_CPP, OLLAMA, Model
from docevals_tasks.llm.replies import strict_schema
from docevals_tasks.llm.request import Request
from docevals_tasks.llm.secrets import without_key_fragments

_LLAMA_CPP_ADDRESS = "http://127.0.0.1:8080/v1"
_NO_KEY = "none"  # clients insist on a key, even for a server that takes none
_CACHEABLE_CHARS = 4096  # Anthropic caches no shorter prefix
_LONGEST_MESSAGE = 300

_NO_CREDIT = re.compile(r"insufficient_quota|credit balance is too low", re.IGNORECASE)
_WRONG_SETUP = re.compile(
    r"api.key not valid|_API_KEY is not set|(missing|unable to locate) credentials"
    r"|invalid model|model identifier is invalid|model_not_found",
    re.IGNORECASE,
)
_TOO_LONG = re.compile(r"context.(length|size|window)|input is too long", re.IGNORECASE)
_NO_SCHEMA = re.compile(r"response_format|schema|structured output|tool.choice", re.IGNORECASE)
_LITELLM_PREFIX = re.compile(r"^(litellm\.\w+: |\w+Error(: | - )|\w+Exception( - | |: ))+")
_SSL_CONTEXT = re.compile(r" ssl:(<.*?>|\w+)")  # aiohttp shows an object's address
_BODY_MESSAGE = re.compile(r'"(?:message|error)": ?("(?:[^"\\]|\\.)*")')


class Answer(NamedTuple):
    text: str
    finish_reason: str
    input_tokens: int
    output_tokens: int
    cost: float | None

    def final_text(self) -> str:
        """Text that was cut short may end on a draft, so none of it counts."""
        if self.finish_reason == "length":
            raise faults.Truncated("the reply was cut short")
        if self.finish_reason == "content_filter" or not self.text.strip():
            raise faults.BadReply("the model refused, or gave an empty reply")
        return self.text


async def complete(request: Request, structured: bool, timeout: float) -> Answer:
    litellm = load_litellm()
    arguments = _connection(request.model) | _body(request, structured)
    try:
        # litellm's own limit is on each read, which a server that trickles never reaches.
        async with asyncio.timeout(timeout):
            response = await litellm.acompletion(**arguments, timeout=timeout, max_retries=0)
    except (TimeoutError, litellm.Timeout):
        raise faults.TimedOut(f"no answer within {timeout:g} s (judge.timeoutMs)") from None
    except Exception as error:  # litellm lets errors of other libraries through too
        raise _fault(error, request.model, structured) from None
    return _answer(response, request.model)


@contextlib.asynccontextmanager
async def session() -> AsyncIterator[None]:
    """Holds every `complete` of an event loop, since connections can't outlive it."""
    litellm = load_litellm()
    # Without this, litellm gives OPENAI_API_KEY to other providers whose own key is missing.
    before, litellm.openai_key = litellm.openai_key, _NO_KEY
    try:
        yield
    finally:
        litellm.openai_key = before
        await litellm.close_litellm_async_clients()
        litellm.in_memory_llm_clients_cache.flush_cache()


def marks_for_caching(request: Request) -> bool:
    """Other providers cache unasked. A cache write costs extra, which only a listed price shows."""
    return (
        request.model.provider == "anthropic"
        and len(request.document) >= _CACHEABLE_CHARS
        and limits_of(request.model).listed
    )


def _connection(model: Model) -> dict[str, Any]:
    settings = model.settings
    address = settings.base_url or (_LLAMA_CPP_ADDRESS if model.provider == LLAMA_CPP else None)
    return {
        "model": f"openai/{model.name}" if model.is_custom else model.label,
        "api_base": address,
        "api_key": _key(model),
        "api_version": settings.api_version,
    }


def _key(model: Model) -> str | None:
    """None leaves it to litellm, which knows each provider's variables and ways to sign in."""
    if model.has_key and (model.settings.api_key_env or model.provider == "openai"):
        return os.environ[model.key_variables[0]].strip()
    takes_none = model.is_custom or (model.key_variables and not model.has_key)
    return _NO_KEY if takes_none else None


def _body(request: Request, structured: bool) -> dict[str, Any]:
    content: object = f"{request.document}\n\n{request.question}".lstrip("\n")
    if marks_for_caching(request):
        content = [
            {"type": "text", "text": request.document, "cache_control": {"type": "ephemeral"}},
            {"type": "text", "text": request.question},
        ]
    body: dict[str, Any] = {
        "messages": [
            {"role": "system", "content": request.instructions},
            {"role": "user", "content": content},
        ],
        "max_tokens": request.output_limit,
        "temperature": request.temperature,
    }
    if structured:
        schema = {"name": "reply", "schema": strict_schema(request.schema), "strict": True}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    return body | _for_ollama(request.model) if request.model.provider == OLLAMA else body


def _for_ollama(model: Model) -> dict[str, Any]:
    # About a model that it doesn't know, litellm asks Ollama's default address, not ours.
    entry = {"litellm_provider": OLLAMA, "mode": "chat"}
    load_litellm().model_cost.setdefault(model.label, entry)
    # Left alone, Ollama drops what its context doesn't hold, and says nothing.
    return {
        "num_ctx": limits_of(model).context_tokens,
        "extra_body": {"truncate": False, "shift": False},
    }


def _answer(response: Any, model: Model) -> Answer:
    usage = getattr(response, "usage", None)
    tokens = (usage.prompt_tokens or 0, usage.completion_tokens or 0) if usage else (0, 0)
    limits = limits_of(model)
    cost = limits.price.of(*tokens) if limits.price and any(tokens) else None
    if limits.listed:
        cost = response._hidden_params.get("response_cost") or cost
    if not response.choices:
        return Answer("", "stop", *tokens, cost)
    choice = response.choices[0]
    return Answer(choice.message.content or "", choice.finish_reason, *tokens, cost)


def _fault(error: Exception, model: Model, structured: bool) -> faults.Fault:
    litellm = load_litellm()
    if cause := _network_cause(error):
        return faults.Transient(
            f"no connection: {_message(_SSL_CONTEXT.sub('', str(cause)), model)}"
        )
    status = getattr(error, "status_code", 0)
    said = str(error)
    message = _message(said, model)
    described = f"HTTP {status}: {message}" if status else message
    if isinstance(error, litellm.ContextWindowExceededError) or status == 413:
        return faults.TooLong("the text does not fit the model's context")
    if status in (401, 402, 403, 404) or _NO_CREDIT.search(said) or _WRONG_SETUP.search(said):
        return faults.Fatal(f"{described}{_advice(status, model)}")
    if status == 429:
        return faults.RateLimited(described, _retry_after(error))
    if _TOO_LONG.search(said):
        return faults.TooLong("the text does not fit the model's context")
    if isinstance(error, litellm.APIConnectionError):
        return faults.Transient(message)
    if status >= 500 or status == 409:
        return faults.Transient(described, _retry_after(error))
    if isinstance(error, litellm.ContentPolicyViolationError):
        return faults.Declined(described)
    if structured and _NO_SCHEMA.search(said):
        return faults.SchemaRefused(described)
    return faults.Fault(described)


def _network_cause(error: BaseException | None) -> OSError | None:
    """litellm reports a connection that failed as the server's error 500."""
    while error and not isinstance(error, OSError):
        error = error.__cause__ or error.__context__
    return error


def _advice(status: int, model: Model) -> str:
    if status == 401:
        return f" (check the key{''.join(f' in {name}' for name in model.key_variables[:1])})"
    return " (check the model's name and the address)" if status == 404 else ""


def _message(said: str, model: Model) -> str:
    """The server's own words, on one line."""
    if inner := _BODY_MESSAGE.search(said):
        try:
            said = json.loads(inner[1]).encode(errors="replace").decode()
        except ValueError:
            said = inner[1]
    said = _LITELLM_PREFIX.sub("", said.partition("Traceback (most recent")[0])
    return " ".join(without_key_fragments(said, model).split())[:_LONGEST_MESSAGE]


def _retry_after(error: Exception) -> float | None:
    """The header holds seconds or a date."""
    headers = getattr(error, "litellm_response_headers", None) or {}
    value = next((v for name, v in headers.items() if name.lower() == "retry-after"), "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return float(value)
    date = email.utils.parsedate_tz(value)
    return max(0, email.utils.mktime_tz(date) - time.time()) if date else None
