"""Patterns with the `u` or `v` flag, rewritten where the engine departs from JavaScript."""

import re

from docevals_tasks.jsregex.syntax import SURROGATE_PAIR

_HALF = re.compile(r"\\u[dD][89a-fA-F][0-9a-fA-F]{2}")
_CLASS_PART = re.compile(
    rf"{SURROGATE_PAIR}|\\u\w{{4}}|\\[pP]\{{[\w=]*\}}|\\.|\[\^?|(.)\1*", re.DOTALL
)
_PUNCTUATION = set("&!#$%*+,.:;<=>?@^`~")
_NOT_WORD = r"\0-/:-@\[-^`\{-\u017e\u0180-\u2129\u212b-\u{10ffff}"


def for_code_points(token: str, flags: str) -> str:
    if _HALF.fullmatch(token):
        return "[]"  # no text holds one, but the engine fails `\ud83d?` too
    if token[0] == "[":
        return _CLASS_PART.sub(lambda part: _class_part(part[0], flags), token)
    return _complement(token, flags)


def _class_part(part: str, flags: str) -> str:
    if _HALF.fullmatch(part):  # the engine would swallow a \u that follows it
        return rf"\u{{{part[2:]}}}"
    if part == r"\b":  # a backspace, which the engine reads as "b" under `v`
        return r"\x08"
    if part == r"\W" and "i" in flags and "u" in flags:
        # The engine's own holds U+017F and U+212A, and so would match "s" and "k". The `\s` on
        # each side keeps a neighbouring hyphen the error that it is.
        return rf"\s{_NOT_WORD}\s"
    if part in _PUNCTUATION and "v" in flags:  # only a doubled one is reserved
        return rf"\x{ord(part):02x}"
    return _complement(part, flags)


def _complement(part: str, flags: str) -> str:
    """Under `v`, case is folded before a property is negated."""
    return rf"[^\p{part[2:]}]" if part.startswith(r"\P{") and "v" in flags else part
