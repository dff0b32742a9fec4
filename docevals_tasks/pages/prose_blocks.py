"""Which blocks of a page hold prose: markdown-it's rules, and ours for what sites add to them."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.token import Token

from docevals_tasks.errors import TargetError
from docevals_tasks.pages.prose_markup import MarkupFinder

MAX_NESTING = 60

_STATEMENT = re.compile(r"(?:import|export)\s")
_PLAIN_IMPORT = re.compile(r"""import [\w{}*, ]+ from ['"]""")  # Docusaurus reads .md as MDX
_CALLOUT = re.compile(
    r"""(?:!!!|\?\?\?\+?)\ *\w[\w-]*+(?:\ +(?:inline|end)\b)*+
        \ *+(?:[\w\ -]*+"(?P<admonition>.*)"\s*$|(?P<unquoted>.*))
      | ===[!+]*\ +"(?P<tab>.*)"\s*$
      | :{3,}\ *\{?[\w-]*\}?\ *(?:\[(?P<label>.*)\]|(?P<directive>.*))
      | \[![A-Za-z]+\][+-]?(?P<alert>\ .*)?$
      | (?:\[\^[^\]\s]+\]:|:\ )(?P<note>.*)
    """,
    re.VERBOSE,
)
_CLOSING = re.compile(r"</|<!--|\{\{[<%] */|\{%-? *end")
_SPACES = re.compile(r"[ \t]*")
_MYST_CALLOUT = re.compile(
    r"\{(?:admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning)\}"
)


class Block(NamedTuple):
    content: str  # with its inline markup, and without the markers of lists and quotes
    line: int  # from 0
    is_cell: bool = False


def blocks_of(text: str, env: dict[str, Any], first_line: int = 0) -> Iterator[Block]:
    """`env` holds the page's `finder`, and gains its link definitions."""
    parser = _parser(env["finder"].mdx)
    tokens: list[Token] = []
    parser.block.parse(text, parser, env, tokens)
    for index, token in enumerate(tokens):
        line = first_line + (token.map or [0])[0]
        if token.type == "inline" and token.content:
            yield Block(token.content, line, tokens[index - 1].type in ("th_open", "td_open"))
        elif token.type == "fence" and (callout := _MYST_CALLOUT.match(token.info)):
            if env.setdefault("callouts", 0) > MAX_NESTING:
                raise _too_deep()
            env["callouts"] += 1
            yield from blocks_of(token.info[callout.end() :].strip(), env, line)
            yield from blocks_of(token.content, env, line + 1)
            env["callouts"] -= 1


@cache
def _parser(mdx: bool) -> MarkdownIt:
    # Past its own limit, markdown-it drops the rest of the page in silence. Ours comes first.
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING + 5}).enable("table")
    parser.disable("html_block")  # the text between tags is read as Markdown
    rules = parser.block.ruler
    rules.before("table", "nesting", _check_nesting)
    rules.after("code", "extension", _extension, {"alt": ["paragraph", "reference", "blockquote"]})
    if mdx:
        parser.disable("code")
        rules.at("paragraph", _indented_paragraph)
    rules.getRules("")  # compiled on first use, which is not safe under threads
    return parser


def _too_deep() -> TargetError:
    return TargetError(f"the prose can't be read: it nests more than {MAX_NESTING} levels deep")


def _check_nesting(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    if state.level > MAX_NESTING:
        raise _too_deep()
    return False


def _indented_paragraph(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """In MDX, a fence or a list ends a paragraph however far both are indented."""
    outer, state.blkIndent = state.blkIndent, state.sCount[line]
    paragraph(state, line, end, silent)
    state.blkIndent = outer
    return True


def _extension(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    if state.is_code_block(line):
        return False
    start = state.bMarks[line] + state.tShift[line]
    if state.src.startswith(("<", "{"), start):
        return _markup_lines(state, line, end, silent)
    if callout := _CALLOUT.match(state.src, start, state.eMarks[line]):
        if not silent:
            _push(state, callout[callout.lastgroup] if callout.lastgroup else "", line, line + 1)
            _indented_prose(state, end)
        return True
    finder: MarkupFinder = state.env["finder"]
    statement = _STATEMENT if finder.mdx else _PLAIN_IMPORT
    if silent or state.level or state.tShift[line] or not statement.match(state.src, start):
        return False
    stop = finder.end_of_statement(state.src, start, state.eMarks[end - 1])
    state.line = line + state.src.count("\n", start, stop) + 1
    return True


def _markup_lines(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Markup that has a line to itself, or runs over several, blank ones included."""
    finder: MarkupFinder = state.env["finder"]
    start = position = state.bMarks[line] + state.tShift[line]
    limit = state.eMarks[end - 1]
    while markup := finder.at(state.src, position, limit):
        spaces = _SPACES.match(state.src, markup.end, limit)
        position = spaces.end() if spaces else markup.end
    if position < state.eMarks[line]:
        return False
    if not silent:
        last = line + state.src.count("\n", start, position)
        has_text = position < state.eMarks[last]
        _push(state, state.getLines(line, last + 1, 0, False) if has_text else "", line, last + 1)
        if not (_CLOSING.match(state.src, start) and state.isEmpty(last + 1)):
            _indented_prose(state, end)
    return True


def _push(state: StateBlock, content: str, line: int, following: int) -> None:
    token = state.push("inline", "", 0)
    token.content, token.map = content.strip(), [line, following]
    state.line = following


def _indented_prose(state: StateBlock, end: int) -> None:
    """What is indented under a callout or a tag is its content, and no code block."""
    while (line := state.skipEmptyLines(state.line)) < end and state.is_code_block(line):
        outer, state.blkIndent = state.blkIndent, state.sCount[line]
        state.level += 1
        state.md.block.tokenize(state, line, end)
        state.level -= 1
        state.blkIndent = outer
