"""Suites, criteria and the exit code."""

import pytest

from tests.support.model_server import verdict
from tests.support.project import NO_TODO

CAPABILITY = {"no-todo": NO_TODO | {"type": "capability"}}
HUMAN = {"legal": {"grader": "human", "assertion": "Legal has approved it."}}


def contains(word, **fields):
    return {"grader": "tool:regex", "options": {"pattern": word}, **fields}


def site(project, failing, total=10):
    return project.write({f"docs/{n}.md": "TODO" if n < failing else "Hi" for n in range(total)})


def suite_of(evals, target):
    return {"default": {"evals": list(evals), "target-pass-rate": target}}


def test_a_capability_suite_passes_at_its_target_and_fails_below(project):
    evals = {"no-todo": CAPABILITY["no-todo"] | {"weight": 0.1}}
    project.configure(evals, suites=suite_of(evals, 0.7))
    met = site(project, failing=3).run()
    assert met.returncode == 0
    expected = {"passed": 7, "failed": 3, "passRate": pytest.approx(0.7), "meetsTarget": True}
    assert {key: met.report["suites"][0][key] for key in expected} == expected
    assert site(project, failing=4).run().returncode == 1
    assert project.run("docs").returncode == 1  # these paths are the whole site
    for some in (["docs/0.md"], ["--eval", "no-todo"], ["--suite", "default"]):
        run = project.run(*some)
        assert (run.returncode, run.report["suites"][0]["partial"]) == (0, True)


def test_a_capability_failure_counts_when_the_target_is_1(project):
    assert site(project.configure(CAPABILITY), failing=1).run("docs/0.md").returncode == 1


def test_a_regression_fails_the_run_though_the_target_is_met(project):
    run = site(project.configure(suites=suite_of(["no-todo"], 0.7)), failing=1).run()
    assert (run.returncode, run.report["suites"][0]["meetsTarget"]) == (1, True)
    assert run.results["docs/0.md", "no-todo"]["type"] == "regression"
    assert "type: capability" in run.stderr


def test_weight_moves_the_rate_and_no_outcome(project):
    project.configure({"a": contains("a", weight=3), "b": contains("b", weight=0.5)})
    run = project.write({"docs/a.md": "a"}).run()
    assert run.report["suites"][0]["passRate"] == pytest.approx(3 / 3.5)
    assert (run.returncode, run.outcomes["docs/a.md", "b"]) == (1, "fail")


def test_criteria_count_once_in_place_of_their_members(project):
    def configure(combine):
        return project.configure(
            {"a": contains("a"), "b": contains("b"), "c": contains("c")},
            suites={"default": {"evals": ["a", "b", "c"], "criteria": ["ab"]}},
            criteria={"ab": {"evals": ["a", "b"], "combine": combine, "weight": 2}},
        )

    skips_b = "---\nevals: [{use: b, skip: true}]\n---\nac"
    project.write({"docs/one.md": "ac", "docs/suspended.md": skips_b})
    run = configure("any").run()
    assert (run.returncode, run.outcomes["docs/one.md", "b"]) == (0, "fail")
    (suite,) = run.report["suites"]
    assert suite["criteria"] == {"total": 2, "passed": 1, "failed": 0, "suspended": 1}
    run = configure("all").run()
    assert (run.returncode, run.report["suites"][0]["passRate"]) == (1, pytest.approx(3 / 5))
    assert configure("any").write({"docs/one.md": "c"}).run().returncode == 1


def test_a_page_cannot_get_a_locked_failure_tolerated(project):
    evals = {"no-todo": CAPABILITY["no-todo"] | {"locked": True}}
    suites = suite_of(evals, 0.7) | {"lax": {"evals": ["no-todo"], "target-pass-rate": 0}}
    suites["strict"] = {"evals": ["no-todo"]}
    site(project.configure(evals, suites=suites), failing=0, total=1)
    padding = "evals: [{id: pad, grader: 'tool:regex', weight: 1000, options: {pattern: .}}]"
    for head, body, code in [
        (padding, "TODO", 1),
        ("eval-suite: lax", "TODO", 1),
        ("eval-suite: strict", "", 0),
    ]:
        assert project.write({"docs/a.md": f"---\n{head}\n---\n{body}"}).run().returncode == code


def test_a_tolerated_failure_does_not_spare_a_page_the_judge(project):
    evals = CAPABILITY | {"clear": {"assertion": "It is clear."}}
    project.configure(evals, suites=suite_of(evals, 0), defaults={"failFast": True})
    assert site(project, failing=1, total=1).run().outcomes["docs/0.md", "clear"] == "error"


def test_needs_review_passes_unless_asked(project):
    run = project.configure(HUMAN).write({"docs/a.md": "Hi"}).run()
    assert (run.returncode, run.only["outcome"]) == (0, "needs-review")
    assert project.run("--fail-on-review").returncode == 1


def test_a_run_that_graded_nothing_says_so(project):
    run = project.configure().write({"docs/a.md": "---\neval-skip: true\n---\n"}).doit("docevals")
    assert run.returncode == 0
    assert "This run graded nothing" in run.stderr
    assert "nothing graded" in run.stdout
    assert "— 100%" not in run.stdout


def test_no_eval_at_all_is_exit_2(project):
    run = project.configure({}).write({"docs/a.md": "Hi"}).run()
    assert run.returncode == 2
    assert run.stderr.startswith("docevals: No evals resolved")


def test_with_no_provider_the_code_results_are_reported_and_the_exit_is_2(project):
    project.configure({"no-todo": NO_TODO, "clear": {"assertion": "It is clear."}})
    run = project.write({"docs/a.md": "TODO"}).run()
    assert run.returncode == 2
    assert list(run.outcomes.values()) == ["fail", "error"]
    skipped = project.run("--deterministic-only")
    assert skipped.returncode == 1
    assert (
        skipped.results["docs/a.md", "clear"]["skipReason"]
        == "judge skipped (--deterministic-only)"
    )


def test_fail_fast_spares_the_judge_and_severity_is_not_the_judges(project, model_server):
    evals = {"clear": {"assertion": "It is clear.", "severity": "notice"}, "no-todo": NO_TODO}
    model_server.script = lambda request: verdict("partial")
    model_server.connect(project, evals, defaults={"failFast": True})
    run = project.write({"docs/a.md": "A TODO\n", "docs/b.md": "Hello\n"}).run()
    assert run.results["docs/a.md", "clear"]["skipReason"] == "deterministic-precondition-failed"
    assert run.outcomes["docs/b.md", "clear"] == "fail"
    assert len(model_server.requests) == len(model_server.asked("Hello")) == 3
    model_server.connect(project, evals, judge={"zones": {"autoFail": 0.99}})
    assert project.run("docs/b.md").outcomes["docs/b.md", "clear"] == "needs-review"
    model_server.connect(project, evals)
    only = project.run("--ai-only", "docs/b.md")
    assert only.returncode == 1
    assert (
        only.results["docs/b.md", "no-todo"]["skipReason"]
        == "deterministic evals skipped (--ai-only)"
    )
