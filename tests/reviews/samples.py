"""What the tests of reviews and of calibration share."""

import shutil
from pathlib import Path

import yaml

from tests.support.model_server import Answer, verdict

REVIEWS = ".manni/docevals/reviews.yaml"
GOLDEN = ".manni/docevals/golden"
APPROVED = {"grader": "human", "assertion": "Support has approved the page."}
NO_PROMISES = {"assertion": "The page promises no future feature."}


def copy_stored(project):
    """Files in the formats that users have committed, with hashes made by sha256sum."""
    shutil.copytree(Path(__file__).parent / "stored", project.root, dirs_exist_ok=True)
    return project


def entries(project, name=REVIEWS):
    return yaml.load(project.read(name), yaml.BaseLoader)


def scripted(votes):
    """Answers a page that holds one of the keys with that key's votes, one for each request."""
    left = {mark: list(replies) for mark, replies in votes.items()}
    return lambda request: next(left[mark].pop(0) for mark in left if mark in request.prompt)


def thrice(match, confidence=0.95, **fields):
    return [verdict(match, confidence, **fields)] * 3


OUTAGE = Answer("Down.", status=500)
