"""The rows and columns of the HTML report's map: parts of the site, and evals."""

from collections import Counter
from collections.abc import Iterable, Sequence

from docevals_tasks.model import Result

_ROWS_WANTED, _MOST_ROWS, _MOST_COLUMNS = 16, 40, 16


def sections(paths: Iterable[str]) -> dict[str, str]:
    """The section of each path: the fullest folders are split, while the map has room."""
    groups = {"": list(dict.fromkeys(paths))}
    tried: set[str] = set()
    while len(groups) < _ROWS_WANTED and (untried := [g for g in groups if g not in tried]):
        name = max(untried, key=lambda name: len(groups[name]))
        tried.add(name)
        parts = _split(name, groups[name])
        holds_most = 2 * len(groups[name]) > sum(map(len, groups.values()))
        if holds_most or len(groups) - 1 + len(parts) <= _ROWS_WANTED:
            del groups[name]
            groups |= parts
    sizes = Counter({name or "./": len(group) for name, group in groups.items()})
    rows = _first([name for name, _ in sizes.most_common()], _MOST_ROWS, "(other folders)")
    return {path: rows[name or "./"] for name, group in groups.items() for path in group}


def _split(folder: str, paths: Sequence[str]) -> dict[str, list[str]]:
    """By subfolder. Many sites give each page its own, so one with a single page doesn't count."""
    subfolders = [path[: path.find("/", len(folder)) + 1] or folder for path in paths]
    sizes = Counter(subfolders)
    parts: dict[str, list[str]] = {}
    for path, subfolder in zip(paths, subfolders, strict=True):
        parts.setdefault(subfolder if sizes[subfolder] > 1 else folder, []).append(path)
    return parts


def columns(results: Sequence[Result]) -> dict[str, str]:
    """The column of each eval. Pages can declare thousands, so those that fail most go first."""
    ran = Counter(result.eval.id for result in results)
    failed = Counter(result.eval.id for result in results if result.outcome in ("fail", "error"))
    ranked = sorted(ran, key=lambda name: (-failed[name], -ran[name]))
    return _first(ranked, _MOST_COLUMNS, "(other evals)")


def _first(ranked: Sequence[str], most: int, others: str) -> dict[str, str]:
    kept = most if len(ranked) <= most else most - 1
    return {name: name if index < kept else others for index, name in enumerate(ranked)}
