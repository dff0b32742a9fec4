"""Severity, and the report lines that show it."""

MARKERS = {
    "assertion": "No unfinished-work marker is left.",
    "grader": "tool:regex",
    "options": {"pattern": r"\b(TODO|TBD|FIXME)\b", "match": "not-contains"},
}
MESSAGE = r"Pattern /\b(TODO|TBD|FIXME)\b/ found in body, expected absent"


def test_only_an_error_fails_and_every_severity_is_reported(project):
    project.write({"docs/a.md": "TBD\n"})
    for severity, outcome, code in [
        ("error", "fail", 1),
        ("warning", "pass", 0),
        ("notice", "pass", 0),
    ]:
        run = project.configure({"markers": MARKERS | {"severity": severity}}).run()
        assert (run.only["outcome"], run.returncode) == (outcome, code)
        assert run.only["findings"][0]["severity"] == severity
        assert f"::{severity} file=docs/a.md,line=1" in project.cli("run", "-f", "github").stdout


def test_what_a_finding_carries(project):
    softened = "---\nevals:\n  - use: no-todo-markers\n    severity: warning\n---\n" + "\n" * 15
    project.configure({"no-todo-markers": MARKERS})
    project.write({"docs/a.mdx": "\n" * 13 + "A TODO\n", "docs/b.md": softened + "TODO\n"})
    text = project.doit("docevals").stdout
    assert f"  FAIL no-todo-markers\n       error:14 [regex/found] {MESSAGE}" in text
    assert f"  pass no-todo-markers\n       warning:21 [regex/found] {MESSAGE}" in text
    assert "docs/a.mdx:14" in text
    assert "\x1b" not in text
    (finding,) = project.run().results["docs/a.mdx", "no-todo-markers"]["findings"]
    expected = {"evalName": "no-todo-markers", "file": "docs/a.mdx", "ruleId": "regex/found"}
    assert (
        finding.items()
        >= (expected | {"message": MESSAGE, "severity": "error", "line": 14}).items()
    )


def test_a_page_can_hold_the_line_on_a_warning(project):
    project.configure({"markers": MARKERS | {"severity": "warning"}})
    held = "---\nevals:\n  - use: markers\n    severity: error\n---\nTODO\n"
    run = project.write({"docs/done.md": held, "docs/old.md": "TODO\n"}).run()
    assert run.outcomes == {("docs/done.md", "markers"): "fail", ("docs/old.md", "markers"): "pass"}


def test_a_diagnostic_fails_at_any_severity_and_of_any_type(project):
    broken = {"grader": "command", "command": ["no-such-program"], "severity": "notice"}
    evals = {"broken": broken | {"type": "capability"}}
    project.configure(evals, suites={"default": {"evals": ["broken"], "target-pass-rate": 0}})
    run = project.write({"docs/a.md": ""}).run()
    assert (run.returncode, run.only["outcome"]) == (1, "fail")
    assert run.only["findings"][0].items() >= {"severity": "notice", "diagnostic": True}.items()


def test_presence_checks_at_two_severities(project):
    def present(pattern, **fields):
        return {
            "assertion": "It is there.",
            "grader": "tool:regex",
            "options": {"pattern": pattern},
            **fields,
        }

    evals = {
        "install": present("npm i -D @acme/widget"),
        "action": present("(open|find|click)", severity="warning"),
    }
    project.configure(evals).write(
        {"docs/a.md": "npm i -D @acme/widget\n", "docs/b.md": "Then click.\n"}
    )
    found = {
        key: (r["outcome"], [f["ruleId"] for f in r["findings"]])
        for key, r in project.run().results.items()
    }
    assert found == {
        ("docs/a.md", "install"): ("pass", []),
        ("docs/a.md", "action"): ("pass", ["regex/not-found"]),
        ("docs/b.md", "install"): ("fail", ["regex/not-found"]),
        ("docs/b.md", "action"): ("pass", []),
    }


def test_a_command_takes_the_projects_time_limit_unless_it_has_its_own(project):
    slow = {"grader": "command", "command": ["sleep", "0.3"], "severity": "warning"}
    project.configure(
        {"slow": slow, "patient": slow | {"timeout-ms": 20_000}}, scripts={"timeoutMs": 50}
    )
    timed_out, passed = project.write({"docs/a.md": ""}).run().results.values()
    assert (timed_out["outcome"], passed["outcome"]) == ("fail", "pass")
    assert timed_out["findings"][0]["message"] == "Command timed out after 50ms"
