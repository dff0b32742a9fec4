import json

import pytest

from tests.support.project import NO_TODO

HAS_HI = {"grader": "tool:regex", "options": {"pattern": "Hi"}}
EXAMPLES = {"examples": {"pass": "a", "fail": "b"}}


def page(body="Hi\n", **keys):
    lines = "".join(f"{key.replace('_', '-')}: {json.dumps(v)}\n" for key, v in keys.items())
    return f"---\n{lines}---\n{body}"


def listed(project):
    run = project.cli("list", "-f", "json")
    return run, {entry["file"].removeprefix("docs/"): entry for entry in run.report}


def problems(entry):
    return [(problem["level"], problem["message"]) for problem in entry["problems"]]


def test_order_names_and_sources(project):
    suites = {"default": {"evals": ["no-todo", "hi"]}, "other": {"evals": ["hi"]}}
    project.configure({"no-todo": NO_TODO, "hi": HAS_HI, "extra": HAS_HI}, suites=suites)
    entries = ["One.", {"use": "extra"}, {"id": "no-todo", **HAS_HI}, "Four."]
    entries += [{"id": "assertion-4", **HAS_HI}, {"use": "hi", "type": "capability"}]
    project.write(
        {"docs/a.md": page(evals=entries), "docs/b.md": page(eval_suite="other", evals="B.")}
    )
    run, pages = listed(project)
    assert run.returncode == 0
    assert [(e["name"], e["grader"], e["source"]) for e in pages["a.md"]["evals"]] == [
        ("no-todo", "tool:regex", "page"),
        ("hi", "tool:regex", "config"),
        ("assertion-1", "ai", "page"),
        ("extra", "tool:regex", "config"),
        ("assertion-4-2", "ai", "page"),
        ("assertion-4", "tool:regex", "page"),
    ]
    assert [(e["name"], e["suite"]) for e in pages["b.md"]["evals"]] == [
        ("hi", "other"),
        ("assertion-1", "other"),
    ]
    text = project.cli("list").stdout
    assert "  - hi [tool:regex, capability, config]\n" in text
    assert text.endswith("2 pages, 8 evals resolved\n")


def test_overrides_merge_and_skips_give_their_reason(project):
    twice = [{"use": "no-todo", "options": {"flags": "i"}}, {"use": "no-todo", "weight": 2}]
    project.configure().write(
        {
            "docs/a.md": page("todo\n", evals=twice),
            "docs/b.md": page("TODO\n", evals=[{"use": "no-todo", "skip": True}]),
        }
    )
    a, b = project.run().results.values()
    assert (a["outcome"], a["weight"]) == ("fail", 2)
    assert (b["outcome"], b["skipReason"]) == ("skipped", "eval skipped")


def test_problems_stay_with_their_page(project):
    project.configure().write(
        {
            "docs/suite.md": page(eval_suite="defualt"),
            "docs/eval.md": page(evals=[{"use": "zzz"}]),
            "docs/twice.md": page(evals=[{"id": "a", **HAS_HI}] * 2),
            "docs/field.md": page(evals=[{"use": "no-todo", "target": "raw"}]),
            "docs/text.md": page(evals=["no-todo"]),
            "docs/bare.md": page(evals=[{"id": "a", "assertion": "A.", "severity-map": {}}]),
        }
    )
    run, pages = listed(project)
    assert run.returncode == 1
    assert problems(pages["suite.md"]) == [
        (
            "error",
            'Unknown suite "defualt" (not defined in manni.config.yaml). Did you mean "default"?',
        )
    ]
    assert problems(pages["eval.md"]) == [
        ("error", 'Unknown eval "zzz" (not defined in manni.config.yaml)')
    ]
    assert problems(pages["twice.md"])[0][1].startswith('Duplicate eval id "a" on page')
    assert problems(pages["field.md"])[0][1].startswith('frontmatter/evals/0: unknown key "target"')
    assert [level for level, _ in problems(pages["text.md"]) + problems(pages["bare.md"])] == [
        "warning"
    ] * 3
    assert {name for name, entry in pages.items() if entry["evals"]} == {"text.md", "bare.md"}


def test_a_page_cannot_disarm_a_locked_eval(project):
    def use(**overrides):
        return page(evals=[{"use": "no-todo", **overrides}])

    attempts = {
        "skip it": page(eval_skip=True),
        'leave its suite "default"': page(eval_suite="lax", evals=[{"use": "no-todo"}]),
        "skip it ": use(skip=True),
        "lower its severity": use(severity="warning"),
        "change its weight": use(weight=0.1),
        "make it a capability": use(type="capability"),
        "change its options": use(options={"pattern": "never"}),
        "replace it": page(evals=[{"id": "no-todo", **HAS_HI}]),
        'weaken "hi", which can stand in for it': page(evals=[{"id": "hi", **HAS_HI}]),
    }
    project.configure(
        {"no-todo": NO_TODO | {"locked": True}, "hi": HAS_HI},
        suites={"default": {"evals": ["no-todo"], "criteria": ["either"]}, "lax": {}},
        criteria={"either": {"evals": ["no-todo", "hi"], "combine": "any"}},
    )
    project.write({f"docs/{n}.md": text for n, text in enumerate(attempts.values())})
    run = project.write({"docs/fine.md": use(severity="error")}).run()
    assert run.returncode == 1
    assert run.outcomes == {("docs/fine.md", "no-todo"): "pass"}
    assert [(p["message"], p["line"]) for p in run.report["problems"]] == [
        (f'Eval "no-todo" is locked, so a page can\'t {how.strip()}', 2) for how in attempts
    ]


@pytest.mark.parametrize(
    ("fields", "refusal"),
    [
        ({"model": "small"}, None),
        ({"provider": "anthropic", "model": "other"}, None),
        ({"model": "dear"}, "only a model that the config names"),
        ({"provider": "anthropic", "model": "small"}, "only a model that the config names"),
        ({"provider": "azure"}, "only a provider that the config names"),
        ({"baseUrl": "http://127.0.0.1:9"}, 'unknown key "baseUrl"'),
        ({"runs": 51}, "must be at most 50"),
        ({"id": "../x"}, "is not an id"),
        ({"grader": "command", "inputs": ["../.env"]}, "can't be absolute or hidden"),
    ],
)
def test_a_page_chooses_only_what_the_config_names(project, fields, refusal):
    other = {"assertion": "A.", "provider": "anthropic", "model": "other"}
    project.configure({"other": other}, provider="openai", model="small")
    project.write({"docs/a.md": page(evals=[{"id": "a", "assertion": "A.", **EXAMPLES, **fields}])})
    run, pages = listed(project)
    assert run.returncode == bool(refusal)
    assert not refusal or refusal in problems(pages["a.md"])[0][1]


@pytest.mark.parametrize("flags", [("--eval", "no-todo"), ("--suite", "default")])
def test_a_filter_that_finds_nothing_names_the_broken_page(project, flags):
    run = project.configure().write({"docs/a.md": page(eval_owner="a")}).cli("run", *flags)
    assert run.returncode == 2
    assert 'has no evals: docs/a.md:2: frontmatter: unknown key "eval-owner"' in run.stderr
