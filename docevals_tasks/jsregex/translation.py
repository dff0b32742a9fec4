"""A JavaScript pattern, rewritten so that the engine gives JavaScript's answers, and quickly."""

import re
from functools import lru_cache
from itertools import accumulate, takewhile

from docevals_tasks.jsregex.code_points import for_code_points
from docevals_tasks.jsregex.code_units import for_code_units
from docevals_tasks.jsregex.syntax import QUANTIFIER, is_unicode, tokens_of
from docevals_tasks.jsregex.worker import Program

_ASSERTIONS = ("^", r"\b", r"\B")
_MAX_DEPTH = 4  # of groups that are looked into for a leading literal
_LITERAL = re.compile(r"[^\\^$.*+?()\[\]{}|]|\\[\\^$.*+?()\[\]{}|/]")


def engine_form(pattern: str, flags: str) -> tuple[list[str], str]:
    """The tokens and flags that mean to the engine what these mean to JavaScript."""
    tokens = tokens_of(pattern, flags)
    if is_unicode(flags):
        # The engine's `v` doesn't imply `u`.
        return [for_code_points(token, flags) for token in tokens], flags.replace("v", "uv")
    return [new for token in tokens for new in for_code_units(token)], flags


@lru_cache(maxsize=1024)
def program_for(pattern: str, flags: str) -> Program:
    """The pattern must have no syntax error."""
    tokens, engine_flags = engine_form(pattern, flags)
    return _with_literals_first(tokens), engine_flags


def repeats_an_assertion(tokens: list[str]) -> bool:
    """JavaScript refuses this, and the engine doesn't."""
    return any(t in _ASSERTIONS and _is_quantified(tokens, i) for i, t in enumerate(tokens))


def _with_literals_first(tokens: list[str], assertion: str = "", depth: int = 0) -> str:
    r"""Turn `\bTODO` into the equivalent `TODO(?<=\bTODO)`, in each alternative.

    The engine skips ahead to a leading literal, but tries a leading assertion at every position,
    which is tens of times slower. `assertion` must hold where the tokens start.
    """
    return "|".join(_branch(branch, assertion, depth) for branch in _alternatives(tokens))


def _branch(tokens: list[str], assertion: str, depth: int) -> str:
    if not assertion and tokens and tokens[0] in _ASSERTIONS:
        assertion, tokens = tokens[0], tokens[1:]
    if tokens and tokens[0] in ("(", "(?:") and depth < _MAX_DEPTH:
        end = _depths(tokens).index(0)
        if not _is_quantified(tokens, end):
            inside = _with_literals_first(tokens[1:end], assertion, depth + 1)
            return tokens[0] + inside + "".join(tokens[end:])
    size = len(list(takewhile(_LITERAL.fullmatch, tokens)))
    if size == 1 and tokens[1:2] == ["+"]:
        tokens = [tokens[0], tokens[0], "*", *tokens[2:]]
    elif size and _is_quantified(tokens, size - 1):
        size -= 1
    literal, rest = "".join(tokens[:size]), "".join(tokens[size:])
    if assertion and literal:
        return f"{literal}(?<={assertion}{literal}){rest}"
    return assertion + literal + rest


def _is_quantified(tokens: list[str], index: int) -> bool:
    return index + 1 < len(tokens) and bool(QUANTIFIER.match(tokens[index + 1]))


def _depths(tokens: list[str]) -> list[int]:
    """How many groups are open after each token."""
    return list(accumulate((token[0] == "(") - (token == ")") for token in tokens))


def _alternatives(tokens: list[str]) -> list[list[str]]:
    branches: list[list[str]] = [[]]
    for token, depth in zip(tokens, _depths(tokens), strict=True):
        if token == "|" and not depth:
            branches.append([])
        else:
            branches[-1].append(token)
    return branches
