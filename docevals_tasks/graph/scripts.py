"""The graph's first stage: a task for each generated script, whose target it is.

One task ahead of them asks for every draft, so that the budget and the rate have one owner. One
after them puts the commands into the evals, so that a manifest is written once.
"""

import os
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from doit.task import Task

from docevals_tasks.authoring.scripts import Declaration, Script, declaration_of, wanted_scripts
from docevals_tasks.config.settings import Context
from docevals_tasks.errors import UsageError
from docevals_tasks.files import relative
from docevals_tasks.graph import names
from docevals_tasks.graph.doit_internals import is_current, work_task
from docevals_tasks.model import Pair, Spend
from docevals_tasks.plan.build import Plan
from docevals_tasks.plan.trust import NOT_GRANTED, lacks_grant

if TYPE_CHECKING:
    from docevals_tasks.authoring.drafting import Draft
    from docevals_tasks.authoring.generate import Outcome

_DRAFTS = f"{names.SCRIPT_STAGE}:drafts"
_COMMANDS = f"{names.SCRIPT_STAGE}:commands"


class Generation:
    def __init__(self, plan: Plan) -> None:
        self.written: list[str] = []
        self.spend = Spend()
        self._plan = plan
        self._config = plan.context.config
        self._scripts = wanted_scripts(plan)
        self._outcomes: dict[Declaration, Outcome] = {}
        self._saved: list[tuple[Script, Outcome]] = []
        self._error: Exception | None = None

    def stale_tasks(self) -> list[Task]:
        if not (stale := [script for script in self._scripts if not script.current]):
            return []
        from docevals_tasks.authoring.generate import draft_scripts

        # Doit sends a task to its worker only when it is due, by when its draft has been added.
        arguments: list[list[Any]] = [[script, None, self._config] for script in stale]
        work = (stale, self._plan.context)
        tasks = [work_task(_DRAFTS, draft_scripts, work, partial(self._add, arguments), quiet=True)]
        for script, argument in zip(stale, arguments, strict=True):
            receive = partial(self._receive, script)
            fields = {"task_dep": [_DRAFTS], "targets": [script.path]}
            tasks.append(work_task(_name(script), _save, argument, receive, quiet=True, **fields))
        after = [task.name for task in tasks]
        saved = (self._saved, self._config)
        last = work_task(_COMMANDS, _declare, saved, self._declared, quiet=True, task_dep=after)
        return [*tasks, last]

    def _add(
        self, arguments: Sequence[list[Any]], value: "tuple[list[Draft], Spend] | Exception"
    ) -> None:
        if isinstance(value, Exception):
            self._error = value
            return
        drafts, self.spend = value
        for argument, draft in zip(arguments, drafts, strict=True):
            argument[1] = draft

    def _receive(self, script: Script, outcome: "Outcome | Exception | None") -> None:
        if isinstance(outcome, Exception):
            self._error = outcome
        elif outcome and outcome.failure:
            self._outcomes[declaration_of(script.pair)] = outcome
        elif outcome:
            self._saved.append((script, outcome))

    def _declared(self, outcomes: "Sequence[Outcome] | Exception") -> None:
        if isinstance(outcomes, Exception):
            self._error = outcomes
            return
        for (script, _), outcome in zip(self._saved, outcomes, strict=True):
            self._outcomes[declaration_of(script.pair)] = outcome
            if outcome.written:
                self.written.append(relative(script.path, self._config.root))
        self.written.sort()

    def listed_tasks(self) -> list[Task]:
        """None has a `clean`: a script is source, which people review and edit."""
        tasks, targets = [], {""}
        for script in self._scripts:
            own = [] if script.path in targets else [script.path]  # doit lets no two share one
            targets.add(script.path)
            doc = names.task_doc(script.pair.eval.assertion or "")
            current = is_current(partial(bool, script.current))
            tasks.append(Task(_name(script), None, uptodate=[current], targets=own, doc=doc))
        return tasks

    def build_now(self, name: str) -> None:
        from docevals_tasks.authoring.generate import declare, draft_scripts, save

        self._scripts = [script for script in self._scripts if _name(script) == name]
        if not self._scripts:
            raise UsageError(
                f'there is no task "{name}"; `doit list --all {names.SCRIPTS}` names the scripts'
            )
        if not (script := self._scripts[0]).current:
            (draft,), self.spend = draft_scripts(([script], self._plan.context))
            self._receive(script, save(script, draft, self._config))
            self._declared(declare(self._saved, self._config))

    def _outcome(self, pair: Pair) -> "Outcome | None":
        if self._error:  # bad config, such as an unknown provider, stops the run
            raise self._error
        return self._outcomes.get(declaration_of(pair))

    def failure(self, pair: Pair) -> str | None:
        return outcome.failure if (outcome := self._outcome(pair)) else None

    def wrote_for(self, pair: Pair) -> bool:
        return bool((outcome := self._outcome(pair)) and outcome.written)

    def summary(self) -> tuple[str, int]:
        from docevals_tasks.reports.wording import count

        plan = self._plan
        lines, failed, errors = [], 0, page_errors(plan)
        for script in self._scripts:
            if cause := self.failure(script.pair):
                where = _place(plan, declaration_of(script.pair)[0], script.pair.eval.line)
                lines.append(f"FAIL  {where} {script.pair.eval.id}: {cause}")
                failed += 1
            elif self.wrote_for(script.pair):
                lines.append(f"wrote {file_label(plan.context, script.path)}")
        lines += (f"FAIL  {error}" for error in errors)
        evals = (spec for planned in plan.pages if not planned.skip for spec in planned.evals)
        if ungranted := sum(not e.command and lacks_grant(e, plan.context) for e in evals):
            lines.append(f"skip  {count(ungranted, 'eval')}: {NOT_GRANTED}")
        current = sum(script.current for script in self._scripts)
        lines.append(
            f"{count(len(self.written), 'script')} written, {current} up to date, {failed} failed."
        )
        if self.written:
            lines.append("Review each script, and commit it with the eval that names it.")
        from docevals_tasks.reports.summary import terminal_text

        return terminal_text(lines, self.spend), int(bool(failed or errors))


def file_label(context: Context, file: str) -> str:
    """A `file`, as a path from where the command was typed."""
    return relative(context.config.path(file), os.path.realpath(context.options.cwd))


def _place(plan: Plan, file: str, line: int | None) -> str:
    return file_label(plan.context, file) + (f":{line}" if line else "")


def page_errors(plan: Plan) -> list[str]:
    """A page with an error has no evals in the plan, so nothing was done for it."""
    errors = (problem for problem in plan.problems if problem.level == "error")
    return [f"{_place(plan, p.file, p.line)}: {p.message}" for p in errors]


def _name(script: Script) -> str:
    page, spec, _ = script.pair
    return names.task_name(names.SCRIPTS, *([page.file] if spec.source == "page" else []), spec.id)


def _save(argument: Sequence[Any]) -> "Outcome | None":
    from docevals_tasks.authoring.generate import save

    script, draft, config = argument
    return save(script, draft, config) if draft else None


def _declare(argument: Sequence[Any]) -> "list[Outcome]":
    from docevals_tasks.authoring.generate import declare

    return declare(*argument)
