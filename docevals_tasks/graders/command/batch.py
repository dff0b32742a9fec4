"""`{files}`: few processes for many pages, with the verdict that each page would get alone."""

from collections.abc import Callable, Sequence

from docevals_tasks.model import Grade, Page

# The grades that one process settles, by path; or one grade, when it settles none.
Attempt = Callable[[Sequence[Page]], dict[str, Grade] | Grade]


def grade_together(pages: Sequence[Page], attempt: Attempt) -> dict[str, Grade]:
    """A page passes only in a process that succeeds.

    After a failure, the pages that it didn't name are run again, since a linter may stop before
    it has seen them all. A failure that names no page is traced to its pages by halving.
    """
    grades: dict[str, Grade] = {}
    groups, works = [pages], False
    while groups:
        group = groups.pop()
        found = attempt(group)
        if isinstance(found, dict):
            works = True
            grades |= found
            if rest := [page for page in group if page.path not in found]:
                groups.append(rest)
        elif len(group) > 1 and (works := works or _works_on_any(group, attempt)):
            groups += (group[len(group) // 2 :], group[: len(group) // 2])
        else:
            grades |= dict.fromkeys((page.path for page in group), found)
    return grades


def _works_on_any(pages: Sequence[Page], attempt: Attempt) -> bool:
    """By a sample: halving would run a linter with a broken config twice for every page."""
    places = sorted({0, len(pages) // 2, len(pages) - 1})
    return any(isinstance(attempt([pages[place]]), dict) for place in places)
