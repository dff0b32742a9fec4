"""One self-contained page. Its script draws the results, a screenful at a time."""

import base64
import hashlib
import posixpath
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from string import Template

from docevals_tasks.model import Report, SuiteResult
from docevals_tasks.reports import Label, View, html_data, labeller, pretty, summary, wording
from docevals_tasks.reports.escape import markup
from docevals_tasks.reports.sections import columns, sections
from docevals_tasks.reports.triage import triage

_PAGE, _STYLE, _SCRIPT = (
    (files("docevals_tasks.reports") / f"report.{kind}").read_text("utf-8")
    for kind in ("html", "css", "js")
)
_LINES_WITHOUT_SCRIPT = 1000
# Worst first: a cell of the map takes the colour of the first that it holds.
_STATES = {
    "fail": "failed",
    "error": "errored",
    "needs-review": "to review",
    "tolerated": "tolerated",
    "warning": "with warnings",
    "pass": "passed",
    "skipped": "skipped",
}


def render(report: Report, view: View) -> str:
    label, tiers = labeller(report.root, view.cwd), triage(report.results)
    section_of = sections(label(result.file) for result in report.results)
    column_of = columns(report.results)
    cells: dict[tuple[str, str], Counter[str]] = {}
    for (section, column, state), number in Counter(
        (section_of[label(r.file)], column_of[r.eval.id], html_data.state(r))
        for r in report.results
    ).items():
        cells.setdefault((section, column), Counter())[state] = number
    rows = sorted(set(section_of.values()), key=lambda name: (name.startswith("("), name))
    evals = list(dict.fromkeys(column_of.values()))
    verdict = summary.verdict(report)
    warnings = [f"Warning: {warning}" for warning in report.warnings]
    return Template(_PAGE).substitute(
        style=_STYLE,
        script=_SCRIPT,
        script_hash=base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode(),
        verdict=verdict,
        state="fail" if report.exit_code else "pass" if verdict == "Passed" else "skipped",
        totals=summary.totals(report, tiers),
        suites=_section("Suites", "".join(map(_suite, report.suites))),
        map=_section("Sections and evals", _map(rows, evals, cells) if cells else ""),
        problems=_section("Problems", _problems(report, label)),
        states=_state_buttons(sum(cells.values(), Counter())),
        section_options=_options(rows),
        eval_options=_options(evals),
        suite_options=_options(suite.suite for suite in report.suites),
        fallback=_fallback(report, view),
        notes=_items(map(markup, [*warnings, *summary.notes(report, tiers, label)])),
        data=html_data.encode(tiers, label, section_of, column_of),
    )


def _section(heading: str, body: str) -> str:
    return f'<section><h2>{heading}</h2><div class="panel">{body}</div></section>' if body else ""


def _items(items: Iterable[str]) -> str:
    return "".join(f"<li>{item}</li>" for item in items)


def _options(names: Iterable[str]) -> str:
    return "".join(f'<option value="{markup(name)}">{markup(name)}</option>' for name in names)


def _suite(suite: SuiteResult) -> str:
    status, rate, target = wording.suite_status(suite), suite.pass_rate, wording.target(suite)
    state = {"ok": "pass", "below target": "fail"}.get(status, "skipped")
    shown = "—" if rate is None else wording.percent(rate, suite.target_pass_rate)
    score = "" if rate is None else wording.suite_score(suite)
    counts = ", ".join(filter(None, (score, wording.suite_extras(suite))))
    return (
        f'<div class="suite {state}"><div><b>{markup(suite.suite)}</b><small>{counts}</small></div>'
        f'<div class="bar" aria-hidden="true"><i style="width:{(rate or 0):.2%}"></i>'
        f'<u style="left:{target}"></u></div>'
        f'<div class="rate"><span class="tag">{status}</span> <b>{shown}</b>'
        f"<small>target {target}</small></div></div>"
    )


def _map(
    rows: Sequence[str], evals: Sequence[str], cells: Mapping[tuple[str, str], Counter[str]]
) -> str:
    shared = posixpath.commonpath([row for row in rows if row.endswith("/")] or [""])
    shared = shared and f"{shared}/"
    head = "".join(f'<th scope="col">{markup(name)}</th>' for name in evals)
    body = "".join(
        f'<tr><th scope="row">{_breakable(row.removeprefix(shared) or "./")}</th>'
        + "".join(f"<td>{_cell(row, name, cells.get((row, name)))}</td>" for name in evals)
        + "</tr>"
        for row in rows
    )
    return (
        f'<div class="map"><table><thead><tr><td>{_breakable(shared)}</td>{head}</tr></thead>'
        f"<tbody>{body}</tbody></table></div>"
    )


def _breakable(path: str) -> str:
    return markup(path).replace("/", "/<wbr>")


def _cell(section: str, column: str, counts: Counter[str] | None) -> str:
    if not counts:
        return ""
    held = [state for state in _STATES if counts[state]]
    worst = held[0]
    heat = 0 if worst in ("pass", "skipped") else counts[worst] / counts.total()
    title = ", ".join(f"{counts[state]:,} {_STATES[state]}" for state in held)
    return (
        f'<button class="{worst}" style="--heat:{heat:.2f}" data-section="{markup(section)}"'
        f' data-eval="{markup(column)}" title="{title}">'
        f"<b>{counts[worst]:,}</b> {_STATES[worst]}</button>"
    )


def _state_buttons(counts: Counter[str]) -> str:
    return "".join(
        f'<button class="{state}" data-state="{state}">'
        f"<b>{counts[state]:,}</b> {_STATES[state]}</button>"
        for state in _STATES
        if counts[state]
    )


def _problems(report: Report, label: Label) -> str:
    items = _items(
        f'<span class="tag {problem.level}">{problem.level}</span> '
        f"<code>{markup(wording.place(label(problem.file), problem.line))}</code> "
        + markup(problem.message)
        for problem in report.problems
    )
    return items and f'<ul class="problems">{items}</ul>'


def _fallback(report: Report, view: View) -> str:
    """Some CI servers show a report with its scripts blocked."""
    text = pretty.render(report, view._replace(color=False))
    lines = text.split("\n", _LINES_WITHOUT_SCRIPT)
    if len(lines) > _LINES_WITHOUT_SCRIPT:
        lines[-1] = "Allow scripts on this page to see the rest."
    return markup("\n".join(lines))
