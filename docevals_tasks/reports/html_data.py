"""The results, as the JSON from which the HTML report's script draws its list."""

import json
from collections.abc import Mapping
from typing import Any

from docevals_tasks.model import Finding, Page, Result, Vote
from docevals_tasks.reports import Label, wording
from docevals_tasks.reports.escape import log_safe_json, plain
from docevals_tasks.reports.triage import Triage

_LINES_AROUND, _LINE_CHARS = 2, 240


def encode(
    tiers: Triage, label: Label, sections: Mapping[str, str], columns: Mapping[str, str]
) -> str:
    """Safe inside a script element. report.js names the fields, in the same order."""
    table = _Table(label)
    text = table.text
    rows = [
        [
            text(state(result)),
            text(path := label(result.file)),
            text(result.eval.id),
            text(result.suite),
            text(sections[path]),
            text(columns[result.eval.id]),
            *table.details(result),
        ]
        for tier in tiers
        for result in tier
    ]
    data = {"texts": [plain(text) for text in table.texts], "rows": rows}
    return log_safe_json(json.dumps(data, separators=(",", ":"))).replace("<", "\\u003c")


def state(result: Result) -> str:
    if result.outcome == "pass" and result.findings:
        return "warning"
    return "tolerated" if result.tolerated else result.outcome


class _Table:
    """Each text is stored once and named by its index, since most repeat on every page."""

    def __init__(self, label: Label) -> None:
        self.label = label
        self.texts = {"": 0}
        self.page: Page | None = None
        self.lines: list[str] = []

    def text(self, text: str | None) -> int:
        return self.texts.setdefault(text or "", len(self.texts))

    def details(self, result: Result) -> list[Any]:
        remarks = [("reason", result.reason)] if result.reason else []
        remarks += wording.remarks(result)
        return [
            [[self.text(heading), self.text(text)] for heading, text in remarks],
            [self.finding(result, finding) for finding in result.findings],
            [self.vote(vote) for vote in result.consensus.votes] if result.consensus else [],
        ]

    def finding(self, result: Result, finding: Finding) -> list[Any]:
        context = self.context(result, finding)
        quoted = finding.rule_id == "judge/failed" or not context
        return [
            self.text(finding.severity),
            self.text(finding.message + wording.occurrences(finding)),
            self.text(wording.finding_place(result, finding, self.label) if finding.line else ""),
            self.text(finding.excerpt if quoted else ""),
            finding.line or 0,
            context,
        ]

    def context(self, result: Result, finding: Finding) -> list[tuple[int, int]]:
        line, page = finding.line, result.page
        elsewhere = finding.file not in (None, result.file)
        if not line or page is None or elsewhere or finding.rule_id == "regex/not-found":
            return []
        if page is not self.page:
            self.page, self.lines = page, page.text.removesuffix("\n").split("\n")
        if line > len(self.lines):
            return []
        first, last = max(1, line - _LINES_AROUND), min(len(self.lines), line + _LINES_AROUND)
        return [
            (n, self.text(_window(self.lines[n - 1], finding.col if n == line else None)))
            for n in range(first, last + 1)
        ]

    def vote(self, vote: Vote) -> list[int]:
        where = f"line {vote.line}" if vote.line else ""
        return [
            self.text(vote.match or "error"),
            self.text(wording.vote_head(vote)),
            self.text(vote.error or vote.reasoning),
            self.text(vote.quote),
            self.text(where if vote.quote_found else "not on the page"),
        ]


def _window(line: str, col: int | None) -> str:
    start = max(0, min((col or 0) - _LINE_CHARS // 2, len(line) - _LINE_CHARS))
    end = start + _LINE_CHARS
    return f"{'…' if start else ''}{line[start:end]}{'…' if end < len(line) else ''}"
