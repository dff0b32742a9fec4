"""`--since` and `--shard`: the part of a whole plan that this run grades."""

import json
import os
from collections.abc import Callable, Sequence

from docevals_tasks import __version__
from docevals_tasks.graders import command, inputs_vary_by_page
from docevals_tasks.graph.ledger import input_paths
from docevals_tasks.model import Pair, Since
from docevals_tasks.pages.discover import is_page
from docevals_tasks.plan.build import PagePlan, Plan
from docevals_tasks.records.baseline import baseline_file
from docevals_tasks.records.reviews import REVIEWS_FILE
from docevals_tasks.store import digest

_FLAGS_THAT_SHARDS_SHARE = (
    *("evals", "suite", "deterministic_only", "ai_only", "offline", "allow_execution"),
    *("no_execution", "provider", "model", "local", "runs", "chunk_chars"),
)


def narrowed(plan: Plan) -> Plan:
    options = plan.context.options
    if options.since:
        pages = list(filter(_affected_by_changes(plan, options.since), plan.pages))
        since = Since(options.since, len(pages), len(plan.pages))
        plan = plan._replace(
            pages=pages, since=since, whole=plan.whole and len(pages) == len(plan.pages)
        )
    if shard := options.shard:

        def is_ours(file: str) -> bool:
            return int(digest(file), 16) % shard.total == shard.number - 1

        plan = plan._replace(
            pages=[planned for planned in plan.pages if is_ours(planned.page.file)],
            problems=[problem for problem in plan.problems if is_ours(problem.file)],
            shard=shard._replace(run_id=_run_id(plan)),
        )
    return plan


def _run_id(plan: Plan) -> str:
    config, options = plan.context
    flags = [getattr(options, name) for name in _FLAGS_THAT_SHARDS_SHARE]
    # A checkout on another system may have other line endings.
    pages = (digest(p.page.file, p.page.data.replace(b"\r", b"")) for p in plan.pages)
    return digest(
        __version__, config.digest, json.dumps([flags, baseline_file(plan.context)]), *pages
    )


def _affected_by_changes(plan: Plan, ref: str) -> Callable[[PagePlan], bool]:
    from docevals_tasks.pages.changes import changed_paths

    context, config = plan.context, plan.context.config
    state = config.state_path("") + os.sep
    everywhere = (config.file, REVIEWS_FILE, baseline_file(context))
    changed = changed_paths(ref, config.project)
    if changed.intersection(config.path(file) for file in everywhere if file):
        return lambda planned: True
    changed = {path for path in changed if not path.startswith(state) and ".doit.db" not in path}
    shared: dict[int, bool] = {}

    def any_changed(paths: Sequence[str]) -> bool:
        return any(path in changed or os.path.realpath(path) in changed for path in paths)

    def reads_a_change(pair: Pair) -> bool:
        if pair.eval.grader != "command":
            return any_changed(input_paths(pair, context) or ())
        if (patterns := command.input_patterns(pair, config)) is None:
            return not all(map(is_page, changed))  # it may read anything
        # By pattern too, since a deleted input is in no listing.
        named = any(pattern.matches(path) for pattern in patterns for path in changed)
        return named or any_changed(input_paths(pair, context) or ())

    def is_affected(pair: Pair) -> bool:
        if pair.eval.target.kind == "file" or inputs_vary_by_page(pair.eval):
            return reads_a_change(pair)
        if id(pair.eval) not in shared:
            shared[id(pair.eval)] = reads_a_change(pair)
        return shared[id(pair.eval)]

    return lambda planned: (
        any_changed([planned.page.path, *planned.manifests])
        or any(is_affected(Pair(planned.page, spec, planned.suite)) for spec in planned.evals)
    )
