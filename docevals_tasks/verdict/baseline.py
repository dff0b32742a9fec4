"""Hide the findings that a baseline records, and work out a new one."""

from collections import Counter
from collections.abc import Iterable, Sequence

from docevals_tasks.model import BaselineChange, BaselineSummary, Result
from docevals_tasks.records.baseline import Baseline, fingerprint
from docevals_tasks.verdict.outcomes import outcome_of

_RULES = (
    None,
    "judge/failed",
    "regex/count",
    "regex/found",
    "regex/not-found",
    "regex/unreadable-target",
)


def _counts(result: Result) -> Counter[str]:
    counts: Counter[str] = Counter()
    for finding in result.findings:
        if not finding.diagnostic:
            counts[fingerprint(result.eval.id, finding.rule_id)] += finding.occurrences or 1
    return counts


def _has_verdict(result: Result) -> bool:
    return result.outcome in ("pass", "fail") and not any(f.diagnostic for f in result.findings)


def suppressed(result: Result, baseline: Baseline) -> Result:
    """A finding that occurs more often than recorded stays, since any occurrence may be new."""
    if not (result.findings and (recorded := baseline.get(result.file))):
        return result
    known = {
        p
        for p, count in _counts(result).items()
        if p in recorded and count <= (recorded[p] or count)
    }
    left = tuple(
        finding
        for finding in result.findings
        if finding.diagnostic or fingerprint(result.eval.id, finding.rule_id) not in known
    )
    hidden = len(result.findings) - len(left)
    return result._replace(findings=left, outcome=outcome_of(left), baselined=hidden)


def rerecorded(baseline: Baseline, results: Iterable[Result], *, every_eval: bool) -> Baseline:
    """The baseline, with this run's findings in place of what it had for the same pages and evals.

    With `every_eval`, no filter hid any of a page's evals, so entries for no eval at all go too.
    """
    by_file: dict[str, list[Result]] = {}
    for result in results:
        if result.findings or result.file in baseline:
            by_file.setdefault(result.file, []).append(result)
    fresh = dict(baseline)
    for file, on_page in by_file.items():
        decided = [result for result in on_page if _has_verdict(result)]
        replaced = _fingerprints(decided)
        possible = _fingerprints(on_page)
        fresh[file] = {
            p: count
            for p, count in baseline.get(file, {}).items()
            if p not in replaced and (p in possible or not every_eval)
        }
        for result in decided:
            fresh[file].update(_counts(result))
    return fresh


def _fingerprints(results: Iterable[Result]) -> set[str]:
    return {fingerprint(result.eval.id, rule) for result in results for rule in _RULES}


def _entries(baseline: Baseline) -> set[tuple[str, str]]:
    return {(file, p) for file, prints in baseline.items() for p in prints}


def change(before: Baseline, after: Baseline) -> BaselineChange:
    old, new = _entries(before), _entries(after)
    return BaselineChange(len(new - old), len(old - new), len(new))


def summary(
    file: str, baseline: Baseline, current: Baseline, results: Sequence[Result]
) -> BaselineSummary:
    """`current` is `baseline` re-recorded, and `results` have had `baseline` applied."""
    decided = {result.file for result in results if result.outcome in ("pass", "fail")}
    recorded = {entry for entry in _entries(baseline) if entry[0] in decided}
    hidden = sum(result.baselined for result in results)
    return BaselineSummary(file, len(recorded), hidden, len(recorded - _entries(current)))
