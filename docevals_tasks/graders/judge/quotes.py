"""Finds a model's quote in the text, whatever became of its white space and inline markup."""

import re
import string

from docevals_tasks.graders.judge.visible import HIDDEN
from docevals_tasks.llm.text import ZERO_WIDTH_SPACE

_MARKS = rf"[\s*_`~\\\[\]{HIDDEN}{ZERO_WIDTH_SPACE}]|(?<![^\n])[ \t]*(?:[>#]+|[-+] )"
_WRAPPERS = (
    r"\]\([^()\n]{0,500}\)|\]\[[^\]\n]{0,100}\]"  # a link's address or label
    r"|</?[A-Za-z][^<>\n]{0,500}>"  # a tag
    r"|:[a-z:]{1,30}:(?=`)"  # a reStructuredText role
)
# Wrappers are text too, as in `<name>`, so they are first tried as such.
_IGNORED = (re.compile(_MARKS), re.compile(f"{_WRAPPERS}|{_MARKS}"))
_PLAIN = str.maketrans(f"‘’“”–—{string.ascii_uppercase}", f"''\"\"--{string.ascii_lowercase}")
_TRIMMINGS = re.compile(r"""\A(?:["'“‘…]|\.\.\.)+|(?:["'”’…]|\.\.\.){1,9}\Z""")


class Haystack:
    def __init__(self, text: str) -> None:
        self._text = text
        self._bare: dict[re.Pattern[str], str] = {}

    def find(self, quote: str) -> int | None:
        """The offset at which the quote starts."""
        if (offset := self._text.find(quote)) >= 0:
            return offset
        for ignored in _IGNORED:
            if not (needle := _bare(_TRIMMINGS.sub("", quote), ignored)):
                continue
            if ignored not in self._bare:
                self._bare[ignored] = _bare(self._text, ignored)
            if (offset := self._bare[ignored].find(needle)) >= 0:
                return self._restored(offset, ignored)
        return None

    def _restored(self, offset: int, ignored: re.Pattern[str]) -> int:
        for skipped in ignored.finditer(self._text):
            if skipped.start() > offset:
                break
            offset += len(skipped[0])
        return offset


def _bare(text: str, ignored: re.Pattern[str]) -> str:
    return ignored.sub("", text).translate(_PLAIN)
