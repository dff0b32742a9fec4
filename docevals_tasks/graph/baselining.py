"""The baseline's part in a run: read it, perhaps record it anew, and apply it."""

import os

from docevals_tasks.config.settings import Context
from docevals_tasks.files import relative
from docevals_tasks.model import Report, Result
from docevals_tasks.records.baseline import baseline_file, read_baseline, write_baseline
from docevals_tasks.verdict.baseline import change, rerecorded, summary, suppressed


class RunBaseline:
    def __init__(self, context: Context) -> None:
        self._config, self._options = context
        file = baseline_file(context)
        self._path = file and self._config.path(file)
        self._baseline = read_baseline(self._path) if self._path else {}

    def leaves_failing(self, result: Result) -> bool:
        """Whether the result will still fail once the baseline is applied."""
        if result.outcome != "fail":
            return result.outcome == "error"
        if self._options.write_baseline:
            return any(finding.diagnostic for finding in result.findings)
        return suppressed(result, self._baseline).outcome == "fail"

    def apply(self, report: Report) -> Report:
        if not self._path:
            return report
        config, baseline, written = self._config, self._baseline, None
        file = relative(self._path, config.root)
        current = rerecorded(baseline, report.results, every_eval=not self._options.evals)
        if self._options.write_baseline:
            if report.whole:
                current = {
                    f: known for f, known in current.items() if os.path.exists(config.path(f))
                }
            write_baseline(self._path, current)
            baseline, written = current, change(baseline, current)
            if self._path != config.path(config.baseline or ""):
                advice = f"To apply it on every run, put `baseline: {file}` under `docevals`."
                warning = f"The config doesn't name this baseline. {advice}"
                report = report._replace(warnings=[*report.warnings, warning])
        results = [suppressed(r, baseline) if r.findings else r for r in report.results]
        counted = summary(file, baseline, current, results)._replace(written=written)
        return report._replace(results=results, baseline=counted)
