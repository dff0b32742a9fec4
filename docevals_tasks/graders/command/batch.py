"""`{files}`: few processes for many pages, and a failure pinned on the pages at fault."""

from collections.abc import Callable, Sequence

from docevals_tasks.model import Finding, Grade, Page

# The grades that one process settles, by path; or one grade, when it settles none. That one
# is `transient` if the process gave no exit code, for which the number of pages may be to blame.
Attempt = Callable[[Sequence[Page]], dict[str, Grade] | Grade]

_SAMPLE = 3


def grade_together(pages: Sequence[Page], attempt: Attempt) -> dict[str, Grade]:
    """A page passes only in a process that succeeds.

    After a failure, the pages that it didn't name are run again, since a linter may stop before
    it has seen them all. A failure that names no page is traced to its pages by halving.
    """
    grades: dict[str, Grade] = {}
    blamed: list[Page] = []
    failures: list[tuple[Sequence[Page], Finding]] = []
    groups, works = [pages], False
    while groups:
        group = groups.pop()
        found = attempt(group)
        first = next(iter(found.values())) if isinstance(found, dict) else found
        if first.findings and not first.transient:
            failures.append((group, first.findings[0]))
        if isinstance(found, dict):
            works = True
            grades |= found
            if len(group) > 1:
                blamed += (page for page in group if found.get(page.path, Grade()).findings)
            if rest := [page for page in group if page.path not in found]:
                groups.append(rest)
        elif len(group) > 1 and (works := works or _works_on_any(group, attempt)):
            groups += (group[len(group) // 2 :], group[: len(group) // 2])
        else:
            grades |= dict.fromkeys((page.path for page in group), found)
    grades |= _regraded_alone(blamed, grades, attempt)
    for group, failure in reversed(failures):  # a part before its whole
        if not any(grades[page.path].findings for page in group):
            grades |= dict.fromkeys((page.path for page in group), _unpinned(failure, len(group)))
    return grades


def _unpinned(failure: Finding, pages: int) -> Grade:
    message = f"Failed on {pages} pages together, and on none of them apart. {failure.message}"
    return Grade(findings=(Finding(message, diagnostic=True),))


def _regraded_alone(
    blamed: Sequence[Page], grades: dict[str, Grade], attempt: Attempt
) -> dict[str, Grade]:
    """A linter may also print remarks that fail nothing, while another page sets the exit code.

    So the mildest-looking pages are tried alone. If one of them passes, all are.
    """

    def alone(page: Page) -> Grade:
        found = attempt([page])
        return found[page.path] if isinstance(found, dict) else found

    by_messages = {frozenset(f.message for f in grades[p.path].findings[1:]): p for p in blamed}
    sample = [by_messages[messages] for messages in sorted(by_messages, key=len)[:_SAMPLE]]
    if all(alone(page).findings for page in sample):
        return {}
    return {page.path: alone(page) for page in blamed}


def _works_on_any(pages: Sequence[Page], attempt: Attempt) -> bool:
    """By a sample: halving would run a linter with a broken config twice for every page."""
    places = sorted({0, len(pages) // 2, len(pages) - 1})
    return any(isinstance(attempt([pages[place]]), dict) for place in places)
