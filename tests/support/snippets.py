"""The fenced code blocks of the project's own docs, for tests that run them.

files_of("docs/make.md")            # {"Makefile": "..."}, from fences with title="Makefile"
snippet("docs/make.md", "sh", "-j") # the one `sh` block that holds "-j"
commands("docs/make.md")            # every line of every `sh` block, as an argv
"""

import re
import shlex
from typing import NamedTuple

from markdown_it import MarkdownIt

from tests.support.project import REPOSITORY


class Snippet(NamedTuple):
    language: str
    title: str | None
    text: str


def snippets(page):
    """`page` starts from the repository's root."""
    tokens = MarkdownIt().parse((REPOSITORY / page).read_text(encoding="utf-8"))
    found = []
    for fence in (token for token in tokens if token.type == "fence"):
        title = re.search(r'title="(.*?)"', fence.info)
        found.append(Snippet(fence.info.partition(" ")[0], title and title[1], fence.content))
    return found


def snippet(page, language, holding=""):
    texts = [s.text for s in snippets(page) if s.language == language and holding in s.text]
    assert len(texts) == 1, f"{page} has {len(texts)} {language} blocks that hold {holding!r}"
    return texts[0]


def files_of(page):
    """For `Project.write`. Blocks with the same title are joined."""
    files = {}
    for block in snippets(page):
        if block.title:
            files[block.title] = files.get(block.title, "") + block.text
    return files


def commands(page):
    lines = (line for s in snippets(page) if s.language == "sh" for line in s.text.splitlines())
    return [argv for line in lines if (argv := shlex.split(line, comments=True))]
