import json

from tests.support.project import NO_TODO


def places(result):
    return [(f["file"], f["ruleId"], f["line"], f.get("col")) for f in result["findings"]]


def file_target(path):
    return NO_TODO | {"target": {"source": "file", "path": path}}


def test_each_target_names_its_own_line(project):
    evals = {kind: NO_TODO | {"target": kind} for kind in ("body", "raw", "frontmatter")}
    project.configure(evals | {"sample": file_target("code/a.py")})
    page = "---\n# TODO comment\non: 2024-01-02\ntags:\n- 'a TODO'\n---\n\nA TODO\n"
    results = project.write({"docs/a.md": page, "docs/code/a.py": "\n\n# TODO\n"}).run().results
    assert {name: places(result) for (_, name), result in results.items()} == {
        "body": [("docs/a.md", "regex/found", 8, 3)],
        "raw": [("docs/a.md", "regex/found", 2, 3)],
        "frontmatter": [("docs/a.md", "regex/found", 5, 6)],
        "sample": [("docs/code/a.py", "regex/found", 3, 3)],
    }
    assert "found in file code/a.py," in results["docs/a.md", "sample"]["findings"][0]["message"]


def test_frontmatter_is_graded_as_yaml_whatever_its_format(project):
    options = {"pattern": "^date: 2024-01-02\ntags:\n  - no$", "flags": "m"}
    project.configure(
        {"dated": {"grader": "tool:regex", "target": "frontmatter", "options": options}}
    )
    project.write({"docs/a.md": '+++\ndate = 2024-01-02\ntags = ["no"]\n+++\n'})
    assert project.run().only["outcome"] == "pass"


def test_a_file_target_is_an_input(project):
    project.configure({"sample": file_target("a.py")}).write({"docs/a.md": ""})
    (finding,) = project.run().only["findings"]
    assert finding["message"] == 'target file "a.py" could not be read (ENOENT)'
    assert project.write({"docs/a.py": "DONE"}).run().only["outcome"] == "pass"
    assert project.write({"docs/a.py": "TODO"}).run().only["outcome"] == "fail"


def test_a_page_cannot_read_what_is_hidden_or_outside(project, tmp_path):
    (tmp_path / "outside").write_text("TODO secret")
    paths = ["../.env", ".env", "sub/../../.env", str(tmp_path / "outside"), "link", "far", "\0"]
    entries = [{"id": f"e{n}", **file_target(path)} for n, path in enumerate(paths)]
    project.configure({"config": file_target("link")})
    project.write({"docs/a.md": f"---\nevals: {json.dumps(entries)}\n---\n"})
    project.write({".env": "TODO secret", "docs/.env": "TODO secret"})
    (project.root / "docs/link").symlink_to("../.env")
    (project.root / "docs/far").symlink_to(tmp_path / "outside")
    run = project.run()
    rules = [finding["ruleId"] for r in run.results.values() for finding in r["findings"]]
    assert rules == ["regex/unreadable-target"] * 8
    assert "secret" not in run.stdout
