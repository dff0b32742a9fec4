"""How much a model reads and writes, and what it charges."""

import functools
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from docevals_tasks.llm.catalog import entry_for
from docevals_tasks.llm.models import OLLAMA, Model

UNKNOWN_CONTEXT_TOKENS = 128_000  # a server with less says so, and the text is then read in parts
OLLAMA_CONTEXT_TOKENS = 16_384  # Ollama sets aside memory for whatever it is asked for

_INPUT_RATES = re.compile(
    r"(input_cost_per_token|cache_creation_input_token_cost)(_above_\d+k_tokens)?"
)
_OUTPUT_RATES = re.compile(r"output_cost_per_(reasoning_)?token(_above_\d+k_tokens)?")


class Price(NamedTuple):
    """In US dollars for one token."""

    input: float
    output: float

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return input_tokens * self.input + output_tokens * self.output


class Limits(NamedTuple):
    context_tokens: int
    output_tokens: int
    price: Price | None = None
    top_price: Price | None = None  # with every surcharge: for long prompts and for cache writes
    listed: bool = False  # the price is litellm's, so it can work out discounts too


@functools.cache
def limits_of(model: Model) -> Limits:
    local = model.provider == OLLAMA
    entry = {} if local or model.is_custom else entry_for(model.provider, model.name)
    fallback = OLLAMA_CONTEXT_TOKENS if local else UNKNOWN_CONTEXT_TOKENS
    context = model.settings.context_tokens or entry.get("max_input_tokens") or fallback
    limits = Limits(context, min(context // 4, entry.get("max_output_tokens") or context))
    given = model.settings.input_cost_per_million, model.settings.output_cost_per_million
    if given[0] is not None and given[1] is not None:
        price = Price(given[0] / 1e6, given[1] / 1e6)
        return limits._replace(price=price, top_price=price)
    if not (entry.get("input_cost_per_token") and entry.get("output_cost_per_token")):
        return limits  # the list has 0 for prices that it doesn't know
    return limits._replace(
        price=Price(entry["input_cost_per_token"], entry["output_cost_per_token"]),
        top_price=Price(_highest(entry, _INPUT_RATES), _highest(entry, _OUTPUT_RATES)),
        listed=True,
    )


def _highest(entry: Mapping[str, Any], rates: re.Pattern[str]) -> float:
    uplifts = [value for name, value in entry.items() if name.endswith(("_us", "_eu"))]
    rate = max(value for name, value in entry.items() if rates.fullmatch(name))
    return float(rate * max([1, *uplifts]))
