import pytest

from tests.command.samples import messages, posix_only
from tests.support.project import NO_TODO
from tests.support.snippets import files_of


def with_manifests(project, *manifests, more=(), evals=None):
    site = {"name": "site", "paths": ["docs"], "externalMetadata": list(manifests)}
    return project.configure(evals, root={"collections": [site, *more]})


def problems(run):
    return {(p["file"], p.get("line"), p["level"]): p["message"] for p in run.report["problems"]}


def test_the_example_in_the_docs(project):
    names = ["index", "options", "roadmap", "reference/api"]
    project.write(files_of("docs/manifests.md") | {f"docs/{name}.md": "TODO\n" for name in names})
    run = project.run()
    assert {key: (r["suite"], r["outcome"]) for key, r in run.results.items()} == {
        ("docs/index.md", "no-todo"): ("default", "fail"),
        ("docs/roadmap.md", "no-todo"): ("default", "pass"),
        **{
            (f"docs/{page}.md", name): ("reference", "fail")
            for page in ("options", "reference/api")
            for name in ("no-todo", "has-example")
        },
    }
    edited = "\ufeff./docs\\reference\\api.md:\r\n  eval-suite: default\r\n"
    project.write({"evals.yaml": edited}).git("init")
    run = project.cli("run", "-f", "json", "api.md", cwd="docs/reference")
    assert (run.only["suite"], run.usage["graded"]) == ("default", 1)


def test_a_pages_own_suite_wins_over_its_collections(project):
    collections = [{"name": name, "paths": ["docs"], "suite": name} for name in ("first", "later")]
    suites = {name: {"evals": ["no-todo"]} for name in ("default", "first", "later")}
    project.configure(root={"collections": collections}, suites=suites)
    run = project.write({"docs/a.md": "A.\n", "docs/b.md": "---\neval-suite: later\n---\n"}).run()
    assert [result["suite"] for result in run.results.values()] == ["first", "later"]


@posix_only
def test_a_manifest_for_each_page(project):
    own = "  evals: [{id: where, grader: command, command: [sh, -c, 'basename $PWD; exit 1']}]\n"
    with_manifests(project, {"file": "{page}.meta.yaml"})
    project.write({f"docs/{name}.md": "A.\n" for name in ("v1.2", "bare", "copy")})
    project.write({f"docs/{name}.meta.yaml": f"docs/v1.2.md:\n{own}" for name in ("v1.2", "copy")})
    run = project.run()
    assert run.outcomes["docs/v1.2.md", "where"] == "skipped"
    assert len(run.results) == 4
    assert problems(run) == {
        ("docs/copy.meta.yaml", 1, "warning"): (
            '"docs/v1.2.md" is not a page of this manifest, so its evals do not run'
        )
    }
    run = project.run("--allow-execution", "frontmatter-commands")
    assert messages(run.results["docs/v1.2.md", "where"]) == ["Exit code 1: docs"]


def test_a_manifest_joined_by_a_field_feeds_the_frontmatter_target(project):
    owned = NO_TODO | {"target": "frontmatter", "options": {"pattern": "owner: writers"}}
    manifest = {"file": "owners.yaml", "join": "slug", "keys": ["owner"]}
    with_manifests(project, manifest, evals={"owned": owned})
    project.write({f"docs/{n}.md": f"---\nslug: {s}\n---\n" for n, s in (("a", 404), ("b", "x"))})
    run = project.write({"owners.yaml": "404: {owner: writers}\n"}).run()
    assert list(run.outcomes.values()) == ["pass", "fail"]
    run = project.write({"owners.yaml": "x: {owner: writers}\n"}).run()
    assert list(run.outcomes.values()) == ["fail", "pass"]


def test_faults_are_reported_at_their_lines(project):
    manifest = (
        "docs/gone.md:\n  evals: [{use: no-todo}]\n"
        "docs/unknown.md:\n  evals:\n    - use: no-todo\n    - use: no-tood\n"
        "docs/unowned.md:\n  eval-skip: true\n"
        "docs/invalid.md:\n  evals:\n    - use: no-todo\n      severity: loud\n"
        "docs/fine.md:\n"
        "docs: {evals: [{use: no-todo}]}\n"
        "docs/broken.md: {evals: [{use: no-todo}]}\n"
    )
    with_manifests(project, {"file": "m.yaml", "keys": ["evals"]}).write({"m.yaml": manifest})
    project.write({f"docs/{name}.md": "A.\n" for name in ("unknown", "unowned", "invalid", "fine")})
    project.write({"docs/broken.md": "---\neval-skp: true\n---\n"})
    run = project.write({"docs/own.md": "---\ntitle: A\nevals: [{use: no-todo}]\n---\n"}).run()
    assert (run.returncode, run.only["file"]) == (1, "docs/fine.md")
    expected = {
        ("m.yaml", 1, "warning"): "is no page",
        ("m.yaml", 6, "error"): 'Unknown eval "no-tood"',
        ("m.yaml", 8, "error"): 'does not own "eval-skip"',
        ("m.yaml", 12, "error"): '"loud" is not one of',
        ("m.yaml", 14, "warning"): '"docs" is not a page of this manifest',
        ("docs/broken.md", 2, "error"): "unknown key",
        ("docs/own.md", 3, "error"): "owned by the manifest m.yaml",
    }
    assert problems(run).keys() == expected.keys()
    assert all(expected[key] in message for key, message in problems(run).items())


LOCAL = {"file": "m.yaml", "keys": ["evals"]}
OTHER = {"name": "other", "paths": ["docs"], "externalMetadata": [{"file": "m.yaml"}]}


@pytest.mark.parametrize(
    ("manifests", "more", "text", "why"),
    [
        ([{"file": "absent.yaml"}], [], "", "absent.yaml: could not be read"),
        ([LOCAL], [], "docs/a.md: {}\n./docs/a.md: {}\n", "m.yaml:2: "),
        ([LOCAL], [], "- docs/a.md\n", "m.yaml:1: expected a mapping"),
        ([LOCAL, LOCAL], [], "", 'two manifests of a collection own "evals"'),
        ([LOCAL], [OTHER], "", 'two collections of docs/a.md own "evals"'),
        ([{"file": "https://example.invalid/m.yaml"}], [], "", "a URL can't own an eval key"),
    ],
)
def test_an_unusable_manifest_stops_the_run(project, manifests, more, text, why):
    with_manifests(project, *manifests, more=more).write({"m.yaml": text, "docs/a.md": "A.\n"})
    run = project.cli("run")
    assert run.returncode == 2 and why in run.stderr
