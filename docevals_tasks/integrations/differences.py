"""What changed between two reports, as lines for a terminal."""

import os
from collections.abc import Collection, Iterator

from docevals_tasks.files import relative
from docevals_tasks.integrations.messages import Message, messages, printable
from docevals_tasks.model import Report
from docevals_tasks.reports.wording import place

_WHY_GONE = {"pass": "fixed", "skipped": "skipped", "needs-review": "review"}


def differences(old: Report, new: Report, saved: Collection[str], cwd: str) -> Iterator[str]:
    """What is new, what stays on the `saved` paths, and what went. A moved line is not new."""
    before, after = list(messages(old)), list(messages(new))
    known, remaining = set(map(_identity, before)), set(map(_identity, after))
    for message in after:
        if _identity(message) not in known:
            yield _line("new", message, cwd)
        elif message.path in saved:
            yield _line("still", message, cwd)
    if gone := [message for message in before if _identity(message) not in remaining]:
        outcomes = {(result.file, result.eval.id): result.outcome for result in new.results}
        topics = {(message.page, message.topic) for message in after}
        for message in gone:
            key = (message.page or "", message.topic)
            if message.topic == "problem":
                yield _line("fixed" if os.path.exists(message.path or "") else "gone", message, cwd)
            elif (message.page, message.topic) not in topics:
                why = _WHY_GONE.get(outcomes.get(key, ""), "gone") if message.page else "fixed"
                yield _line(why, message._replace(line=None), cwd)


def _identity(message: Message) -> Message:
    return message._replace(line=None)


def _line(state: str, message: Message, cwd: str) -> str:
    where = f"{place(relative(message.path, cwd), message.line)}: " if message.path else ""
    return printable(f"  {state:<7} {where}{message.text}")
