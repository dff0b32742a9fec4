"""What an error from litellm means for the request, in words that are safe to show."""

import email.utils
import json
import re
import time

from docevals_tasks.llm import faults
from docevals_tasks.llm.loader import load_litellm
from docevals_tasks.llm.models import Model
from docevals_tasks.llm.secrets import without_key_fragments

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


def diagnose(error: Exception, model: Model, structured: bool) -> faults.Fault:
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
        return faults.TooLong()
    if status in (401, 402, 403, 404) or _NO_CREDIT.search(said) or _WRONG_SETUP.search(said):
        return faults.Fatal(f"{described}{_advice(status, model)}")
    if status == 429:
        return faults.RateLimited(described, _retry_after(error))
    if _TOO_LONG.search(said):
        return faults.TooLong()
    if isinstance(error, litellm.APIConnectionError):
        return faults.Transient(message)
    if status >= 500 or status == 409:
        return faults.Transient(described, _retry_after(error))
    if isinstance(error, litellm.ContentPolicyViolationError):
        return faults.Declined(described)
    if structured and _NO_SCHEMA.search(said):
        return faults.SchemaRefused(described)
    return faults.Fault(described)


def _network_cause(error: BaseException | None) -> BaseException | None:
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
    try:
        date = email.utils.parsedate_tz(value)
        return max(0, email.utils.mktime_tz(date) - time.time()) if date else None
    except (ValueError, OverflowError):
        return None
