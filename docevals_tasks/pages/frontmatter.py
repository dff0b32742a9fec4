"""Split a page into its metadata and its body. A cached run doesn't import this."""

import re
from typing import Any, NamedTuple

from docevals_tasks.config.document import Document
from docevals_tasks.config.yaml12 import parse_yaml
from docevals_tasks.errors import SourceError
from docevals_tasks.model import Page
from docevals_tasks.pages.fences import FENCES, Block

MAX_FRONTMATTER_CHARS = 1_000_000

_EVAL_KEY = r"""eval(?:s|[-_ ]?s(?:kip|uite))"""
_DECLARATION = re.compile(rf"""^[ \t]*+["'\[]*+{_EVAL_KEY}["']?[ \t]*+[:=\]]""", re.I | re.M)
# A fence after a comment, an indented one, or one of the wrong length or kind of dash.
_NEAR_FENCE = re.compile(
    r"(?:\s++|(?><!--.*?-->))*+(?:[-+;—–]++|\{)[ \t]*+\n\s*+((?:[^\n]++\n?)*+)", re.DOTALL
)
RST_FIELD = re.compile(r":([^:\n]+):(?=\s|\Z)(.*(?:\n+[ \t].*)*+)\n*")
_EVAL_FIELD = re.compile(rf"^:{_EVAL_KEY}:(?!`)", re.I | re.M)


class Frontmatter(NamedTuple):
    document: Document  # its value is always a mapping
    body_start: int = 0
    format: str | None = None  # YAML, TOML, JSON or reST
    block: Block | None = None


_NONE = Frontmatter(Document({}, {}))


def split_page(text: str, file: str) -> Frontmatter:
    """Raises SourceError where the page means to have metadata, and it can't be read."""
    found = _fenced(text)
    return found or (_field_list(text) if file.lower().endswith(".rst") else _NONE)


def metadata_of(page: Page) -> dict[str, Any]:
    return {**split_page(page.text, page.file).document.value, **page.external}


def _line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _fenced(text: str) -> Frontmatter | None:
    fence = next((fence for fence in FENCES if fence.detect(text)), None)
    if not (fence and (block := fence.block(text))):
        near = _NEAR_FENCE.match(text)
        span = (0, len(text)) if fence else near.span(1) if near else (0, 0)
        if stray := _DECLARATION.search(text, *span):
            fault = "is never closed" if fence else "must start the page, with ---, +++ or ;;;"
            raise SourceError(
                f"the frontmatter with this key {fault}", _line_at(text, stray.start())
            )
        return None
    source, first_line = text[block.start : block.end], _line_at(text, block.start)
    try:
        if len(source) > MAX_FRONTMATTER_CHARS:
            limit = f"{MAX_FRONTMATTER_CHARS:,} characters"
            raise SourceError(f"longer than the limit of {limit}", first_line)
        value, lines = fence.parse(source, first_line)
    except SourceError as error:
        if fence.first_key.match(source) or _DECLARATION.search(source):
            raise SourceError(f"frontmatter: {error.message}", error.line) from None
        return None
    if value is None or isinstance(value, dict):
        return Frontmatter(Document(value or {}, lines), block.body_start, fence.name, block)
    if stray := _DECLARATION.search(text, block.start, block.end):
        message = 'frontmatter: expected "key: value" lines, with a space after each colon'
        raise SourceError(message, _line_at(text, stray.start()))
    return None  # text between two rules


def _field_list(text: str) -> Frontmatter:
    """reStructuredText's leading field list, when it has eval keys. Their values are YAML."""
    end = len(text) - len(text.lstrip("\n"))
    first_line, pieces, declares = end + 1, [], False
    while field := RST_FIELD.match(text, end):
        name, value = field.groups()
        if name.lower().startswith("eval"):
            declares = True
            piece = f"{name}:{value if value.strip() or name != 'eval-skip' else ' true'}"
        else:
            piece = "\n" * value.count("\n")
        pieces.append(piece + text[field.end(2) : field.end()])
        end = field.end()
    if stray := _EVAL_FIELD.search(text, end):
        message = (
            f"{stray[0]} must be in a field list at the very top of the page, with a space after it"
        )
        raise SourceError(message, _line_at(text, stray.start()))
    if not declares:
        return _NONE
    document = parse_yaml("".join(pieces), first_line)
    return Frontmatter(document, end, "reST") if isinstance(document.value, dict) else _NONE
