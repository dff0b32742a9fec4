"""SARIF 2.1.0, for code scanning and editors."""

import json
import os
from typing import Any
from urllib.parse import quote

from docevals_tasks import __version__
from docevals_tasks.model import Finding, Report
from docevals_tasks.reports import View, labeller
from docevals_tasks.reports.escape import log_safe_json, plain
from docevals_tasks.reports.triage import triage
from docevals_tasks.reports.wording import findings_of

_PROBLEM_RULE = "page/problem"


def render(report: Report, view: View) -> str:
    label = labeller(report.root, view.repository)
    results = []
    assertions: dict[str, set[str | None]] = {}
    for result in triage(report.results).notable:
        name = result.eval.id
        for finding in findings_of(result):
            rule = finding.rule_id or name
            assertions.setdefault(rule, set()).add(result.eval.assertion)
            # Evals share rules such as regex/found, so the message names the eval.
            named = finding._replace(rule_id=rule, message=f"{name}: {finding.message}")
            entry = _result(named, label(finding.file or result.file))
            results.append(entry | {"properties": {"evalName": name, "suite": result.suite}})
    for problem in report.problems:
        assertions[_PROBLEM_RULE] = {"The page and its metadata can be read, and are valid."}
        finding = Finding(problem.message, _PROBLEM_RULE, problem.line, severity=problem.level)
        results.append(_result(finding, label(problem.file)))
    rules = [_rule(rule, texts) for rule, texts in assertions.items()]
    run = {
        "tool": {"driver": {"name": "manni-docevals", "version": __version__, "rules": rules}},
        "invocations": [_invocation(report)],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return log_safe_json(json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]})) + "\n"


def _message(text: str) -> dict[str, str]:
    """Even in SARIF's plain text, `{0}` is a placeholder and `[a](b)` a link."""
    return {"text": plain(text).replace("{", "{{").replace("}", "}}").replace("](", "] (")}


def _rule(rule: str, assertions: set[str | None]) -> dict[str, Any]:
    assertion = next(iter(assertions)) if len(assertions) == 1 else None
    return {"id": rule, "shortDescription": _message(assertion or rule)}


def _result(finding: Finding, path: str) -> dict[str, Any]:
    location: dict[str, Any] = {"artifactLocation": {"uri": quote(os.fsencode(path))}}
    if finding.line:
        column = {"startColumn": finding.col} if finding.col else {}
        location["region"] = {"startLine": finding.line, **column}
    return {
        "ruleId": finding.rule_id,
        "level": "note" if finding.severity == "notice" else finding.severity,
        "message": _message(finding.message),
        "locations": [{"physicalLocation": location}],
    }


def _invocation(report: Report) -> dict[str, Any]:
    return {
        "executionSuccessful": report.exit_code != 2,
        "exitCode": report.exit_code,
        "toolExecutionNotifications": [
            {"level": "warning", "message": _message(warning)} for warning in report.warnings
        ],
    }
