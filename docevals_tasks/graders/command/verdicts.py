"""From how a command ended, and what it printed, to a grade for each of its pages."""

import os
import re
from collections.abc import Sequence

from docevals_tasks.config.settings import Config
from docevals_tasks.graders import command
from docevals_tasks.graders.command.environment import environment_for
from docevals_tasks.graders.command.process import Ended, NoVerdict, run_process
from docevals_tasks.model import Finding, Grade, Page, Pair

MAX_LINE_FINDINGS = 1000  # for one page
_TAIL_CHARS = 400
_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
_POSITION = re.compile(r":([0-9]{1,9})(?::([0-9]{1,9}))?(?::|\s|$)")
_CRASH = re.compile(
    r"^(Traceback \(most recent call last\):|\w*(Syntax|Indentation)Error: |Node\.js v\d)", re.M
)


def run_on_pages(pairs: Sequence[Pair], config: Config) -> list[Grade]:
    """The pairs share an eval and a folder.

    A page passes only in a process that succeeds. After a failure, the pages that it didn't name
    are run again, since a linter may stop or crash before it has seen them all.
    """
    spec, folder = pairs[0].eval, command.working_folder(pairs[0], config)
    shared = "{files}" in (spec.command or ())
    waiting = {pair.page.path: pair.page for pair in pairs}
    grades: dict[str, Grade] = {}
    while waiting:
        paths = list(waiting)
        environment = environment_for(spec, config)
        if not shared:
            environment["MANNI_DOCEVALS_FILE"] = paths[0]
        try:
            ended = run_process(
                command.argv(spec, paths), folder, environment, command.timeout_ms(spec, config)
            )
        except NoVerdict as cause:
            grades |= dict.fromkeys(paths, Grade(findings=(Finding(str(cause), diagnostic=True),)))
            break
        if ended.code in spec.success_exit_codes:
            grades |= dict.fromkeys(paths, Grade())
            break
        named = _lines_by_page(ended, waiting, folder)
        headline = "Killed before exiting" if ended.code < 0 else f"Exit code {ended.code}"
        broken = spec.is_scripted and (ended.code != 1 or bool(_CRASH.search(ended.stderr)))
        if not shared or broken or ended.code < 0 or not named:
            output = ended.stderr.strip() or ended.stdout.strip()
            first = Finding(_with_tail(headline, output, config), diagnostic=broken or shared)
            for path, page in waiting.items():
                rest = () if first.diagnostic else _findings(named.get(path, ()), page, config)
                grades[path] = Grade(findings=(first, *rest), transient=ended.code < 0)
            break
        for path, lines in named.items():
            first = Finding(_with_tail(headline, "\n".join(m.string for m in lines), config))
            grades[path] = Grade(findings=(first, *_findings(lines, waiting.pop(path), config)))
    return [grades[pair.page.path] for pair in pairs]


def _portable(text: str, config: Config) -> str:
    """A stored message must read the same after the checkout moves."""
    return _COLOUR.sub("", text).replace(config.root.rstrip(os.sep) + os.sep, "")


def _with_tail(headline: str, output: str, config: Config) -> str:
    tail = _portable(output, config).strip()
    if len(tail) > _TAIL_CHARS:
        tail = f"…{tail[-_TAIL_CHARS:]}"
    return f"{headline}: {tail}" if tail else headline


def _lines_by_page(
    ended: Ended, pages: dict[str, Page], folder: str
) -> dict[str, list[re.Match[str]]]:
    """The output lines of the form `path:line[:col]: message` that name one of the pages."""
    named: dict[str, list[re.Match[str]]] = {}
    for line in _COLOUR.sub("", f"{ended.stdout}\n{ended.stderr}").split("\n"):
        for position in _POSITION.finditer(line, 0, 5000):  # a path can hold a colon too
            path = os.path.normpath(os.path.join(folder, line[: position.start()].strip()))
            if path in pages:
                named.setdefault(path, []).append(position)
                break
    return named


def _findings(positions: Sequence[re.Match[str]], page: Page, config: Config) -> list[Finding]:
    source = page.text.split("\n") if positions else []
    findings = []
    for position in positions[:MAX_LINE_FINDINGS]:
        line, col = int(position[1]), int(position[2] or 0)
        message = _portable(position.string[position.end() :], config).strip()[:_TAIL_CHARS]
        start = max(0, col - 80)
        excerpt = source[line - 1][start : start + 160].strip() if 0 < line <= len(source) else ""
        findings.append(
            Finding(message, line=line or None, col=col or None, excerpt=excerpt or None)
        )
    if (left_out := len(positions) - len(findings)) > 0:
        findings.append(Finding(f"{left_out} more lines name this page", occurrences=left_out))
    return findings
