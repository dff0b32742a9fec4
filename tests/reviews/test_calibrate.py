import math

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from docevals_tasks.authoring.calibration_measures import Share
from tests.reviews.samples import (
    APPROVED,
    GOLDEN,
    NO_PROMISES,
    REVIEWS,
    copy_stored,
    entries,
    scripted,
    thrice,
)
from tests.support.in_process import cli_here, run_here
from tests.support.model_server import verdict

SEEDED = f"{GOLDEN}/from-reviews.yaml"
EVALS = {"no-promises": NO_PROMISES, "approved": APPROVED}


def cases(**expected):
    listed = [
        {"file": f"docs/{page}.md", "eval": "no-promises", "expected": value}
        for page, value in expected.items()
    ]
    return yaml.safe_dump(listed)


def calibrate(project, *args):
    return project.cli("calibrate", "-f", "json", *args)


def counts(share):
    return share["count"], share["of"]


def test_the_measures_the_budget_and_the_shared_cache(project, model_server):
    votes = {
        "a": thrice("pass", 0.95),
        "b": thrice("pass", 0.7),
        "c": [verdict(), verdict(), verdict("fail")],
        "d": thrice("fail", 0.6, quote="mark-d"),
        "e": thrice("fail", 0.9),
        "f": thrice("partial", 0.85),
        "g": thrice("pass", 0.8),
        "invented": thrice("pass", quote="Nowhere."),
    }
    model_server.script = scripted({f"mark-{page}": replies for page, replies in votes.items()})
    model_server.connect(project, EVALS).write({f"docs/{p}.md": f"\nmark-{p}\n" for p in votes})
    passing, failing = dict.fromkeys("abcd", "pass"), dict.fromkeys("efg", "fail")
    rationale = "  rationale: Kept from the judge.\n"
    project.write(
        {
            f"{GOLDEN}/1.yaml": cases(**passing) + rationale,
            f"{GOLDEN}/2.yml": cases(**failing, a="pass"),
        }
    )

    short = cli_here(project, "calibrate", "-f", "json", "--max-turns", "7")
    assert (short.returncode, short.report["shortfalls"][-1]) == (1, "5 of 7 not judged")
    assert short.usage["requests"] == len(model_server.requests) == 6
    assert run_here(project).usage["requests"] == 18

    done = calibrate(project)
    report = done.report
    assert (done.returncode, report["usage"]["requests"]) == (0, 0)
    assert counts(report["agreement"]) == (5, 7)
    assert report["agreement"]["interval"] == pytest.approx([0.3589, 0.9178], abs=1e-4)
    assert (counts(report["falsePasses"]), counts(report["falseFails"])) == ((1, 3), (1, 4))
    assert report["falsePositiveAlert"] is True
    assert report["confusion"] == {
        "expectedPass": {"pass": 3, "fail": 1},
        "expectedFail": {"pass": 1, "fail": 2},
    }
    wrong = {row["threshold"]: counts(row["wrong"]) for row in report["thresholds"]}
    assert [wrong[t] for t in (0.6, 0.7, 0.8, 0.85, 0.95, 0.99)] == [
        (2, 6),
        (1, 5),
        (1, 4),
        (0, 3),
        (0, 1),
        (0, 0),
    ]
    assert not model_server.asked("Kept from the judge")

    shown = [" ".join(line.split()) for line in project.cli("calibrate").stdout.splitlines()]
    for line in (
        "false fail no-promises",
        f"expected: pass, at {GOLDEN}/1.yaml:10",
        "rationale: Kept from the judge.",
        '| docs/d.md:2: "mark-d"',
        "expected pass 3 1",
        "agreement 5 of 7 71% 36% to 92%",
        "false passes 1 of 3 33% 6% to 79%",
        "0.80 * 2 1 2 0 57% 25% 5% to 70%",
        "Alert: false fails are above 15%",
        "Passed: the judge agrees on 5 of 7 cases",
    ):
        assert line in shown

    for golden, shortfalls in (
        (cases(a="pass", d="pass", e="fail"), ["agreement is below 70%"]),
        (cases(a="pass", b="pass"), ["no case expects fail"]),
        (cases(a="pass", e="fail", invented="fail", gone="pass"), ["2 of 4 not judged"]),
    ):
        other = calibrate(project.write({"other/cases.yaml": golden}), "--golden", "other")
        assert (other.returncode, other.report["shortfalls"]) == (1, shortfalls)
    assert len(model_server.requests) == 24


def test_stored_cases_are_read_as_people_save_them(project, model_server):
    model_server.connect(copy_stored(project), EVALS)

    def read():
        listed = calibrate(project, "--offline").report["cases"]
        return [(c["file"], c["eval"], c["expected"], c["reviewed"], c["stale"]) for c in listed]

    wanted = [
        ("docs/backups.md", "no-promises", "pass", True, False),
        ("docs/restore.md", "no-promises", "fail", False, False),
    ]
    assert read() == wanted
    text = project.read(f"{GOLDEN}/cases.yaml").replace("expected: pass", "Expected: PASS ")
    text = "\ufeff" + text.replace("docs/", ".\\docs\\").replace("\n", "\r\n\r\n")
    project.write({f"{GOLDEN}/cases.yaml": text.replace("content-hash", "contentHash")})
    assert read() == wanted
    project.write({"docs/backups.md": "Changed.\n"})
    assert read()[0] == (*wanted[0][:4], True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, ": there is no such folder"),
        ("# None yet.\n", ": no .yaml file here holds a golden case"),
        ("cases: []\n", "/a.yaml:1: this is not a list"),
        (cases(a="pass", b="maybe"), '/a.yaml:5: expected: "maybe" is not one of pass, fail'),
        (cases(a="pass") + "- file: b.md\n  eval: x\n", '/a.yaml:4: "expected" is missing'),
        (cases(a="pass") + cases(a="fail"), '/a.yaml:4: "no-promises" is expected to fail'),
    ],
)
def test_bad_cases_are_refused_with_their_place(project, text, message):
    project.configure(EVALS).write({} if text is None else {f"{GOLDEN}/a.yaml": text})
    done = project.cli("calibrate")
    assert done.returncode == 2
    assert done.stderr.startswith(f"docevals: {GOLDEN}{message}")


def test_seeding_merges_reviews_and_keeps_a_confirmation_until_the_verdict_flips(project):
    project.configure(EVALS).write({f"docs/{name}.md": f"{name}\n" for name in "abc"})
    assert "No review" in project.cli("calibrate", "--seed").stdout
    assert not (project.root / GOLDEN).exists()

    project.cli("review", "docs/c.md", "no-promises", "pass")
    project.configure(EVALS | {"no-promises": {"assertion": "Reworded."}})
    project.cli("review", "docs/a.md", "no-promises", "pass", "--note", "Fine.")
    project.cli("review", "docs/b.md", "no-promises", "pass", "--note", "Also fine.")
    project.cli("review", "docs/a.md", "approved", "pass")
    report = calibrate(project, "--seed").report
    assert (report["added"], report["updated"], report["unchanged"]) == (2, 0, 0)
    assert [(e["file"], e["eval"]) for e in report["leftOut"]] == [
        ("docs/c.md", "no-promises"),
        ("docs/a.md", "approved"),
    ]
    assert entries(project, SEEDED)[0] == {
        "file": "docs/a.md",
        "eval": "no-promises",
        "expected": "pass",
        "rationale": "Fine.",
        "reviewed": "false",
        "content-hash": entries(project, REVIEWS)[1]["contentHash"],
        "source": "review",
    }

    confirmed = "reviewed: true # twice\n  reviewed-by: support"
    text = "# Checked in spring.\n" + project.read(SEEDED).replace("reviewed: false", confirmed)
    assert calibrate(project.write({SEEDED: text}), "--seed").report["unchanged"] == 2
    assert project.read(SEEDED) == text

    project.write({"docs/a.md": "Edited.\n"})
    project.cli("review", "docs/a.md", "no-promises", "pass")
    project.cli("review", "docs/b.md", "no-promises", "fail")
    assert "0 added, 2 updated" in project.cli("calibrate", "--seed").stdout
    same, flipped = entries(project, SEEDED)
    assert (same["reviewed"], same["reviewed-by"], same["rationale"]) == (
        "true",
        "support",
        "Fine.",
    )
    assert same["content-hash"] == entries(project, REVIEWS)[-2]["contentHash"]
    assert (flipped["expected"], flipped["reviewed"]) == ("fail", "false")
    assert not {"reviewed-by", "rationale"} & set(flipped)
    assert project.read(SEEDED).startswith("# Checked in spring.\n")
    assert "reviewed: true # twice" in project.read(SEEDED)

    refused = project.write({SEEDED: "mine: 1\n"}).cli("calibrate", "--seed")
    assert (refused.returncode, project.read(SEEDED)) == (2, "mine: 1\n")


@given(st.integers(1, 5000).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n))))
def test_each_end_of_an_interval_is_a_rate_that_the_score_test_just_rejects(numbers):
    share = Share(*numbers)
    low, high = share.interval
    assert 0 <= low <= share.rate <= high <= 1
    for end in {low, high} - {0, 1}:
        deviations = abs(share.rate - end) / math.sqrt(end * (1 - end) / share.whole)
        assert math.erf(deviations / math.sqrt(2)) == pytest.approx(0.95)
