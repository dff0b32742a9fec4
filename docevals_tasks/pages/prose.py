"""`target: prose`: the words of a Markdown or MDX page, without code, comments or markup."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

from docevals_tasks.errors import TargetError
from docevals_tasks.pages.prose_blocks import Block, blocks_of
from docevals_tasks.pages.prose_inline import edits_of
from docevals_tasks.pages.prose_markup import LINE_BREAK, WORD_BREAK, MarkupFinder

SUFFIXES = (".md", ".markdown", ".mdx")
MAX_PROSE_CHARS = 2_000_000


class _Piece(NamedTuple):
    text: str
    block: int
    start: int  # in the block's content


class Prose(NamedTuple):
    """`text` has a line for each paragraph, heading, list item and table cell."""

    text: str
    body: str
    blocks: list[Block]
    pieces: list[_Piece]

    def source_offset(self, offset: int) -> int:
        """Where in the body the character at this offset of `text` was written."""
        if not self.pieces:
            return 0
        starts = list(accumulate((len(piece.text) for piece in self.pieces[:-1]), initial=0))
        index = bisect_right(starts, offset) - 1
        piece = self.pieces[index]
        content, first_line, is_cell = self.blocks[piece.block]
        before = content[: piece.start + offset - starts[index]]
        line = first_line + before.count("\n")
        *earlier, source_line = self.body.split("\n", line + 1)[: line + 1]
        if is_cell:
            column = self._cell_column(source_line, piece.block) + len(_as_in_a_cell(before))
        else:
            # Only indentation and markers, at either end of the line, are missing from a block.
            written = content.split("\n")[line - first_line]
            indent = len(written) - len(written.lstrip())
            column = source_line.rfind(written.strip()) + len(before.rpartition("\n")[2]) - indent
        return sum(map(len, earlier)) + line + max(0, min(column, len(source_line)))

    def _cell_column(self, source_line: str, index: int) -> int:
        start = end = 0
        for block in self.blocks[: index + 1]:
            if block.line == self.blocks[index].line:
                written = _as_in_a_cell(block.content)
                start = source_line.find(written, end)
                end = start + len(written)
        return start


@lru_cache(maxsize=4)  # a page's pairs are often graded one at a time
def prose_of(body: str, suffix: str) -> Prose:
    """Raises TargetError."""
    if suffix not in SUFFIXES:
        raise TargetError(
            f'target "prose" reads Markdown and MDX, not {suffix} pages; use "body" for these'
        )
    if len(body) > MAX_PROSE_CHARS:
        raise TargetError(f'target "prose" reads pages of up to {MAX_PROSE_CHARS:,} characters')
    env: dict[str, Any] = {"finder": MarkupFinder(mdx=suffix == ".mdx")}
    blocks = list(blocks_of(body, env))  # first, since a link may be defined below its use
    pieces = [
        piece
        for index, block in enumerate(blocks)
        for piece in _joined(_pieces_of(block.content, index, env))
    ]
    return Prose("".join(piece.text for piece in pieces), body, blocks, pieces)


def _as_in_a_cell(content: str) -> str:
    return content.replace("|", "\\|")


def _pieces_of(content: str, block: int, env: dict[str, Any]) -> Iterator[_Piece]:
    position = 0
    for start, end, replacement in edits_of(content, env):
        if start >= position:
            yield _Piece(content[position:start], block, position)
            yield _Piece(replacement, block, start)
            position = end
    yield _Piece(content[position:], block, position)
    yield _Piece(LINE_BREAK, block, len(content))


def _joined(pieces: Iterator[_Piece]) -> list[_Piece]:
    """Markup that is gone leaves neither two words joined nor spaces that nobody wrote."""
    kept: list[_Piece] = []
    gap = None
    for piece in pieces:
        last = kept[-1].text[-1] if kept else LINE_BREAK
        if piece.text == WORD_BREAK:
            gap = piece
            continue
        if piece.text == LINE_BREAK:
            while kept and not (trimmed := kept[-1].text.rstrip(" ")):
                kept.pop()
            if not kept or trimmed == LINE_BREAK:
                continue
            kept[-1] = kept[-1]._replace(text=trimmed)
        elif last == LINE_BREAK or (gap and last == " "):
            text = piece.text.lstrip(" ")
            piece = _Piece(text, piece.block, piece.start + len(piece.text) - len(text))
        elif gap and last.isalnum() and piece.text[:1].isalnum():
            kept.append(gap._replace(text=" "))
        if piece.text:
            kept.append(piece)
            gap = None
    return kept
