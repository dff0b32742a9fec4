"""A re-run costs only what changed."""

import os
import shutil

import pytest

from tests.support.model_server import verdict
from tests.support.project import NO_TODO, Project, verdicts

LOGGED = {
    "grader": "command",
    "command": ["sh", "check.sh", "{file}"],
    "inputs": ["words.txt"],
    "severity": "warning",
}
FILES = {
    "check.sh": 'echo "$1" >> started.log\n! grep -Hnf words.txt "$1"\n',
    "words.txt": "simply\n",
    "docs/a.md": "A TODO.\n",
    "docs/b.md": "It is simply vague.\n",
    "docs/c.md": "Fine.\n",
}


def work(run):
    return run.usage["graded"], run.usage["reused"]


def test_each_change_regrades_only_what_it_touches(project, model_server, tmp_path):
    model_server.script = lambda request: verdict("fail" if "vague." in request.prompt else "pass")
    evals = {"no-todo": NO_TODO, "words": LOGGED, "clear": {"assertion": "It is clear."}}
    first = model_server.connect(project, evals).write(FILES).run()
    assert (work(first), len(model_server.requests)) == ((9, 0), 9)

    project.env["PYTHONPROFILEIMPORTTIME"] = "1"
    second = project.run()
    del project.env["PYTHONPROFILEIMPORTTIME"]
    assert (work(second), verdicts(second), second.returncode) == ((0, 9), verdicts(first), 1)
    assert second.results["docs/b.md", "words"]["findings"][0]["severity"] == "warning"
    imported = {line.split("|")[-1].strip() for line in second.stderr.splitlines()}
    assert "docevals_tasks.store" in imported
    assert imported & {"litellm", "jsonschema", "yaml", "frontmatter", "tqdm", "pyromark"} == set()

    for path in project.root.rglob("*"):
        os.utime(path, (1, 1))
    evals["words"] = LOGGED | {"severity": "error", "weight": 2}
    model_server.connect(project, evals, judge={"zones": {"autoPass": 0.99}})
    moved = Project(shutil.move(project.root, tmp_path / "moved"))
    moved.env = project.env
    run = moved.run()
    assert work(run) == (0, 9)
    assert run.outcomes["docs/b.md", "words"] == "fail"
    assert run.outcomes["docs/c.md", "clear"] == "needs-review"
    assert (len(model_server.requests), moved.read("started.log").count("\n")) == (9, 3)

    assert work(moved.write({"docs/c.md": "Better.\n"}).run()) == (3, 6)
    assert len(model_server.asked("Better.")) == len(model_server.requests) - 9 == 3
    assert work(moved.write({"docs/c.md": "Fine.\n"}).run()) == (0, 9)
    assert work(moved.write({"words.txt": "just\n"}).run()) == (3, 6)
    evals["no-todo"] = NO_TODO | {"options": {"pattern": "TBD", "match": "not-contains"}}
    assert work(model_server.connect(moved, evals).run()) == (3, 6)
    assert len(model_server.requests) == 12


def test_a_misspelt_input_gives_no_stale_pass(project):
    project.configure({"words": LOGGED | {"inputs": ["wrods.txt"]}}).write(FILES)
    assert "an entry of `inputs` names no file" in project.run().stderr
    assert work(project.run()) == (3, 0)


def test_an_edit_with_the_same_size_and_time_is_seen(project):
    project.configure().write({"docs/a.md": "DONE\n"})
    before = (project.root / "docs/a.md").stat()
    assert project.run().returncode == 0
    project.write({"docs/a.md": "TODO\n"})
    os.utime(project.root / "docs/a.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert project.run().returncode == 1


def test_an_edit_during_a_run_is_graded_by_the_next(project):
    script = '! grep -q TODO "$1" && echo TODO >> "$1"'
    slow = {"grader": "command", "command": ["sh", "-c", script, "-", "{file}"], "inputs": []}
    project.configure({"slow": slow, "no-todo": NO_TODO}).write({"docs/a.md": "Hi\n"})
    assert project.run().returncode == 0
    assert list(project.run().outcomes.values()) == ["fail", "fail"]


def test_a_verdict_on_other_text_is_not_stored_under_this_text(project):
    script = """
        test -e once || { touch once; echo Hi > "$1"; }
        ! grep -q TODO "$1"; code=$?
        echo TODO > "$1"; exit $code
    """
    check = {"grader": "command", "command": ["sh", "-c", script, "-", "{file}"], "inputs": []}
    project.configure({"check": check}).write({"docs/a.md": "TODO\n"})
    assert [project.run().returncode, project.run().returncode] == [0, 1]


@pytest.mark.parametrize("pages", [3, 250], ids=["tasks", "a batch"])
def test_damaged_state_is_graded_again(project, pages):
    project.configure().write({f"docs/{n}.md": "TODO" * (n == 0) for n in range(pages)})
    first = project.run()
    for damage in (b"", b'["graded",[],[],null]\n', b"\xff\x00"):
        for path in (project.root / ".manni").rglob("*"):
            if path.is_file():
                path.write_bytes(damage)
        run = project.run()
        assert (work(run), verdicts(run)) == ((pages, 0), verdicts(first))
    assert work(project.run()) == (0, pages)


def test_a_copy_of_the_results_makes_a_fresh_clone_warm(project, tmp_path):
    files = {f"docs/{n}.md": "TODO" * (n == 0) for n in range(250)}
    first = project.configure().write(files).run()
    clone = Project(tmp_path / "clone").configure().write(files)
    shutil.copytree(
        project.root / ".manni/docevals/results", clone.root / ".manni/docevals/results"
    )
    run = clone.run()
    assert (work(run), verdicts(run)) == ((0, 250), verdicts(first))


def test_old_targets_are_pruned_by_whole_runs_only(project):
    def targets():
        return len(list(project.root.glob(".manni/docevals/results/*/*")))

    project.configure()
    for edit in range(4):
        project.write({f"docs/{n}.md": f"Edit {edit}" for n in range(400)} | {"docs/z.md": ""})
        project.cli("run", "--exclude", "docs/z.md")
    assert targets() == 1600
    project.cli("run")
    assert 401 < targets() <= 1401
    assert work(project.run()) == (0, 401)
    project.write({f"docs/{n}.md": "Edit 2" for n in range(400)})
    assert work(project.run()) == (0, 401)


def test_hundreds_of_commands_share_tasks_and_keep_their_own_results(project):
    check = {"grader": "command", "command": ["grep", "-q", "Hi", "{file}"], "inputs": []}
    project.configure({"greets": check})
    first = project.write({f"docs/{n}.md": "Hi" * (n % 3) for n in range(210)}).cli(
        "run", "-f", "json"
    )
    assert first.outcomes == {
        (f"docs/{n}.md", "greets"): "pass" if n % 3 else "fail" for n in range(210)
    }
    again = project.run()
    assert (work(again), verdicts(again)) == ((0, 210), verdicts(first))


def test_equal_results_of_a_run_share_their_disk_space(project):
    project.configure().write({f"docs/{n}.md": "Hi" for n in range(20)}).doit("docevals")
    targets = list((project.root / ".manni/docevals/results").glob("*/*"))
    assert len(targets) == 20
    assert len({target.stat().st_ino for target in targets}) <= 2  # the first makes the folder
