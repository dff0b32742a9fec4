"""reviews.yaml: people's verdicts, and the hashes that make them lapse."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from docevals_tasks.config.document import parse_document, read_file
from docevals_tasks.config.settings import STATE_FOLDER, Config
from docevals_tasks.errors import SourceError, TargetError
from docevals_tasks.files import normal_file
from docevals_tasks.model import Eval, Page, Problem, Review
from docevals_tasks.pages.targets import select
from docevals_tasks.store import Memo, sha256

REVIEWS_FILE = f"{STATE_FOLDER}/reviews.yaml"

# The body as the file format defines it, which is stricter about fences than our reading of pages.
_FRONTMATTER = re.compile(
    r"(?:---\r?\n(?:.*\n)*?(?:---|\.\.\.)|(\+\+\+|;;;)\r?\n(?:.*\n)*?\1)(?:\r?\n|\Z)"
)


class Reviews(NamedTuple):
    by_pair: Mapping[tuple[str, str], Review] = {}  # by file and eval
    problems: tuple[Problem, ...] = ()


def read_reviews(config: Config, memo: Memo | None = None) -> Reviews:
    path = config.path(REVIEWS_FILE)
    if not os.path.lexists(path):
        return Reviews()
    entries, problems = read_file(path, _parse_reviews, memo)
    by_pair = {
        (entry[0], entry[1]): Review(*entry) for entry in reversed(entries)
    }  # the first wins
    return Reviews(by_pair, tuple(Problem(*problem) for problem in problems))


def _parse_reviews(text: str) -> tuple[list[Review], list[Problem]]:
    from docevals_tasks.config.schema import violations

    document = parse_document(text)
    if not isinstance(document.value, list):
        message = 'this is not a list, so it holds no reviews; start each entry with "- "'
        return [], [
            Problem(REVIEWS_FILE, message, "warning", document.line())
        ] if document.value else []
    reviews = []
    for index, entry in enumerate(document.value):
        if isinstance(entry, dict) and isinstance(entry.get("verdict"), str):
            entry["verdict"] = entry["verdict"].lower()
        for violation in violations(entry, "reviews"):
            message = ": ".join((*map(str, violation.pointer), violation.message))
            raise SourceError(message, document.line(index, *violation.place))
        reviews.append(_review(entry))
    return reviews, []


def _review(entry: Mapping[str, Any]) -> Review:
    def optional(key: str) -> str | None:
        return None if entry.get(key) is None else str(entry[key])

    return Review(
        file=normal_file(entry["file"]),
        eval_name=str(entry["evalName"]),
        content_hash=entry["contentHash"].lower(),
        verdict=entry["verdict"],
        eval_hash=entry.get("evalHash", "").lower() or None,
        reviewer=optional("reviewer"),
        date=optional("date"),
        note=optional("note"),
    )


def _recorded_body(page: Page) -> str:
    text = page.data.decode("utf-8-sig")
    frontmatter = _FRONTMATTER.match(text)
    return text[frontmatter.end() :] if frontmatter else text


def content_hash(page: Page) -> str:
    return sha256(_recorded_body(page))


def has_content(page: Page, recorded_hash: str) -> bool:
    """Whether the hash is of this body, whichever line endings the checkout gave it."""
    body = _recorded_body(page)
    unix = body.replace("\r\n", "\n")
    return any(sha256(form) == recorded_hash for form in (body, unix, unix.replace("\n", "\r\n")))


def eval_hash(page: Page, spec: Eval, config: Config) -> str:
    """Of the assertion and the graded text. Raises TargetError."""
    graded = select(page, spec.target, config).text
    return sha256(json.dumps([spec.assertion, spec.target.label, graded]))


def still_holds(review: Review, page: Page, spec: Eval, config: Config) -> bool:
    try:
        return has_content(page, review.content_hash) and (
            review.eval_hash is None or review.eval_hash == eval_hash(page, spec, config)
        )
    except TargetError:
        return False
