"""Where the markup in one block is. markdown-it keeps no positions, so its rules are watched."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline

from docevals_tasks.pages.prose_markup import LINE_BREAK, PLACEHOLDER, WORD_BREAK

Edit = tuple[int, int, str]  # a span of the block, and what takes its place
_Rule = Callable[[StateInline, bool], bool]

_MARKUP_START = re.compile(r"[\\`*_~\[<{&]|!\[")
_TEXT = re.compile(r"(?:[^\\`*_~\[\]<{&!]+|!(?!\[))++")
_SHORTCODE_DESTINATION = re.compile(r"\]\([^\s(){}]*+\{[{%][^()]{0,500}\)")
_FOOTNOTE = re.compile(r"\[\^[\w-]+\]")
_WRAP = re.compile(r"(?<![ \t])[ \t]*+\n[ \t]*")


def edits_of(content: str, env: dict[str, Any]) -> list[Edit]:
    """In order of position. One that starts inside an earlier one is void."""
    # A wrapped line reads on, so that a phrase is found wherever an editor broke it.
    edits = [
        (wrap.start(), wrap.end(), LINE_BREAK if wrap[0].startswith("  ") else " ")
        for wrap in (_WRAP.finditer(content) if "\n" in content else ())
    ]
    if _MARKUP_START.search(content):
        parser, delimiters = _parser(), list[Any]()
        parser.inline.parse(content, parser, env | {"edits": edits, "delimiters": delimiters}, [])
        edits += [
            (start, start + size, "")
            for token, start, size in delimiters
            if token.type != "text" or not token.content
        ]
    return sorted(edits)


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable("strikethrough")
    parser.disable(["newline", "html_inline", "fragments_join"])
    parser.normalizeLink = str  # type: ignore[method-assign,assignment]  # slow, and of no use here
    rules = parser.inline.ruler
    rules.at("text", _text)
    rules.at("image", _image_mark)
    rules.at("link", _link)
    rules.at("emphasis", _delimiters(rules_inline.emphasis.tokenize))
    rules.at("strikethrough", _delimiters(rules_inline.strikethrough.tokenize))
    rules.at("backticks", _replaced(rules_inline.backtick, "code_inline"))
    rules.at("autolink", _replaced(rules_inline.autolink, "link_close"))
    rules.at("escape", _replaced(rules_inline.escape, "text_special", "hardbreak"))
    rules.at("entity", _replaced(rules_inline.entity, "text_special"))
    rules.after("autolink", "markup", _markup)
    for ruler in (rules, parser.inline.ruler2):
        ruler.getRules("")  # compiled on first use, which is not safe under threads
    return parser


def _text(state: StateInline, silent: bool) -> bool:
    """Skips what no rule wants. The text itself is taken from the block afterwards."""
    if found := _TEXT.match(state.src, state.pos, state.posMax):
        state.pos = found.end()
    return bool(found)


def _cut(state: StateInline, silent: bool, end: int, replacement: str) -> bool:
    if not silent:
        state.env["edits"].append((state.pos, end, replacement))
    state.pos = end
    return True


def _markup(state: StateInline, silent: bool) -> bool:
    if footnote := _FOOTNOTE.match(state.src, state.pos, state.posMax):
        return _cut(state, silent, footnote.end(), WORD_BREAK)
    markup = state.env["finder"].at(state.src, state.pos, state.posMax)
    return bool(markup) and _cut(state, silent, *markup)


def _image_mark(state: StateInline, silent: bool) -> bool:
    """An image is read as a link, since its description is prose."""
    start = state.pos
    if not state.src.startswith("![", start, state.posMax):
        return False
    state.pos += 1
    if not _link(state, silent):
        state.pos = start
        return False
    if not silent:
        state.env["edits"].append((start, start + 1, WORD_BREAK))
    return True


def _link(state: StateInline, silent: bool) -> bool:
    start = state.pos
    if state.src[start] != "[":
        return False
    if not rules_inline.link(state, silent) and not _link_to_shortcode(state, silent):
        state.env["finder"].waste(400)
        return False
    if not silent:
        label_end = state.md.helpers.parseLinkLabel(state, start)
        state.env["edits"] += [(start, start + 1, ""), (label_end, state.pos, WORD_BREAK)]
    return True


def _link_to_shortcode(state: StateInline, silent: bool) -> bool:
    """`[text]({{< ref "page" >}})` is a link once the site has expanded it."""
    label_end = state.md.helpers.parseLinkLabel(state, state.pos)
    found = label_end >= 0 and _SHORTCODE_DESTINATION.match(state.src, label_end, state.posMax)
    if not found:
        return False
    if not silent:
        limit, state.pos, state.posMax = state.posMax, state.pos + 1, label_end
        state.level += 1
        state.md.inline.tokenize(state)
        state.level -= 1
        state.posMax = limit
    state.pos = found.end()
    return True


def _replaced(rule: _Rule, *token_types: str) -> _Rule:
    """An escape or an entity gives way to its character, and anything else to a placeholder."""

    def watched(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        matched = rule(state, silent)
        if len(state.tokens) > count and (token := state.tokens[-1]).type in token_types:
            shown = {"text_special": token.content, "hardbreak": LINE_BREAK}
            state.env["edits"].append((start, state.pos, shown.get(token.type, PLACEHOLDER)))
        return matched

    return watched


def _delimiters(rule: _Rule) -> _Rule:
    """Whether a `*` is markup shows only once the block is parsed, in what became of its token."""

    def watched(state: StateInline, silent: bool) -> bool:
        start = state.pos
        if not rule(state, silent):
            return False
        position = state.pos
        for token in reversed(state.tokens):
            if position <= start:
                break
            position -= len(token.content)
            state.env["delimiters"].append((token, position, len(token.content)))
        state.push("text", "", 0)  # for the text that is skipped, or two runs would count as one
        return True

    return watched
