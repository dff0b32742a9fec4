"""The graph: scripts, then code graders, then the judge, then reviews, then the report.

Doit calls the creators below in two ways. In a run, each stage is created when the one before it
is done, and holds only what is stale. For `list`, `info` and `clean`, all are called at once, and
the public groups hold every pair.
"""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from doit.dependency import Dependency
from doit.task import Task

from docevals_tasks.errors import UsageError
from docevals_tasks.graph import names
from docevals_tasks.graph.doit_internals import Check, MainStep, QuietTask, task_creator, work_task
from docevals_tasks.graph.jobs import Done, Job, run_job
from docevals_tasks.graph.session import Session, plan_run
from docevals_tasks.model import Report
from docevals_tasks.options import Options
from docevals_tasks.plan.build import Plan
from docevals_tasks.progress import progress

if TYPE_CHECKING:
    from docevals_tasks.graph.scripts import Generation

_MOST_ANNOUNCED = 50  # past this many tasks in a stage, a progress bar replaces doit's lines


class Door(NamedTuple):
    """What differs between `doit docevals` and the other ways in."""

    deliver: Callable[[Report | str], None]  # the report, or other text for standard output
    complain: Callable[[UsageError | OSError], None]
    take_arguments: Callable[[list[str]], None] | None = None
    on_start: Callable[[Mapping[str, Task]], None] | None = None
    params: Sequence[Mapping[str, Any]] = ()  # for `doit help docevals`
    announces: bool = False


class Graph:
    def __init__(self, options: Options, door: Door, after: Sequence[str] = ()) -> None:
        self.options = options
        self.error: UsageError | OSError | None = None
        self.generation: Generation | None = None
        self._door = door
        self._after = after
        self._running = self._listing = False
        self._start: Task | None = None
        self._named: list[str] = []
        self._scheduled: list[str] = []
        self._bar = contextlib.ExitStack()
        self._concluded = False

    def creators(self) -> dict[str, object]:
        """For a dodo.py's namespace. The keys are not task names, so they replace none of its."""
        stages = [
            (names.START, None, self._create_start),
            (names.SCRIPT_STAGE, names.START, self._create_script_stage),
            (names.CODE_STAGE, names.SCRIPT_STAGE, self._create_code_stage),
            (names.FETCH_STAGE, names.CODE_STAGE, self._create_fetch_stage),
            (names.JUDGE_STAGE, names.FETCH_STAGE, self._create_judge_stage),
            (names.SCRIPTS, names.START, self._create_scripts),
            (names.PAIRS, names.START, self._create_pairs),
            (names.REVIEWS, None, self._create_reviews),
            (names.REPORT, None, self._create_report),
        ]
        return {f"docevals_creator_{n}": task_creator(*stage) for n, stage in enumerate(stages)}

    @cached_property
    def plan(self) -> Plan:
        return plan_run(self.options)

    @cached_property
    def _session(self) -> Session:
        if self.generation and self.generation.written:  # their commands are in the files now
            self.plan = plan_run(self.options)
        session = Session(self.plan)
        session.look_up(regrade=self._always)
        if self.generation:
            session.note_generation(self.generation)
        return session

    @property
    def _always(self) -> bool:
        """The start task is always up to date, so only `doit -a` executes it."""
        return bool(self._start and self._start.executed)

    def _guarded(self, work: Callable[[], Any], otherwise: Any = ()) -> Any:
        """After the first error nothing more is done, and the next public task reports it."""
        if self.error is None:
            try:
                return work()
            except (UsageError, OSError) as error:
                self.error = error
        return otherwise

    def _step(self, name: str, work: Callable[[], int | None], **fields: Any) -> Task:
        def step(database: Dependency) -> int:
            if self._listing:
                return 0
            self._bar.close()
            while self._scheduled:  # targets are the record, and a big .doit.db slows every start
                database.remove(self._scheduled.pop())
            code = self._guarded(work, None)
            if self.error and not self._concluded:
                self._concluded = True
                self._door.complain(self.error)
            return 2 if self.error else code or 0

        return MainStep(name, step, **fields)

    def _create_start(self) -> Iterator[Task]:
        def start(task: Task, database: Dependency, tasks: Mapping[str, Task]) -> bool:
            if not self._listing:
                self._running = True
                self._named = names.members(names.PAIRS, tasks) + names.members(
                    names.SCRIPTS, tasks
                )
                self._guarded(lambda: self._door.on_start and self._door.on_start(tasks))
            return True

        self._start = QuietTask(names.START, None, task_dep=self._after, uptodate=[Check(start)])
        yield self._start

    def _stage(self, name: str, create: Callable[[], list[Task]]) -> Iterator[Task]:
        self._bar.close()
        self._listing = self._listing or not self._running
        tasks = [] if self._listing else self._guarded(create)
        for task in tasks:
            if task.name in self._named:  # asked for by name as well
                task.name = f"_{task.name}"
            self._scheduled.append(task.name)
            yield task
        yield Task(name, None, task_dep=[task.name for task in tasks])

    def _generation(self) -> "Generation | None":
        if any(spec.is_scripted for planned in self.plan.pages for spec in planned.evals):
            from docevals_tasks.graph.scripts import Generation

            return Generation(self.plan)
        return None

    def _create_script_stage(self) -> Iterator[Task]:
        def create() -> list[Task]:
            options = self.options
            if not (
                options.no_generate
                or options.offline
                or options.deterministic_only
                or options.estimate
            ):
                self.generation = self._generation()
            return self.generation.stale_tasks() if self.generation else []

        return self._stage(names.SCRIPT_STAGE, create)

    def _create_code_stage(self) -> Iterator[Task]:
        return self._stage(
            names.CODE_STAGE, lambda: self._job_tasks(list(self._session.code_jobs()))
        )

    def _create_fetch_stage(self) -> Iterator[Task]:
        def create() -> list[Task]:
            name = f"{names.FETCH_STAGE}:replies"
            return [
                work_task(name, run_job, job, partial(self._receive, job, int), quiet=True)
                for job in self._session.fetch_jobs()
            ]

        return self._stage(names.FETCH_STAGE, create)

    def _create_judge_stage(self) -> Iterator[Task]:
        return self._stage(
            names.JUDGE_STAGE, lambda: self._job_tasks(list(self._session.judged_jobs()))
        )

    def _job_tasks(self, jobs: Sequence[Job]) -> list[Task]:
        quiet = len(jobs) > _MOST_ANNOUNCED or not self._door.announces
        total = sum(len(job.pairs) for job in jobs) if quiet and len(jobs) > 1 else 0
        advance = self._bar.enter_context(progress(total, "pair"))
        tasks = []
        for job in jobs:
            pair, receive = job.pairs[0], partial(self._receive, job, advance)
            if len(job.pairs) > 1:
                task = work_task(
                    f"_batch_{names.pair_name(pair)}", run_job, job, receive, quiet=True
                )
            else:
                files = self._session.ledger.task_files(pair)
                task = work_task(names.pair_name(pair), run_job, job, receive, quiet=quiet, **files)
            tasks.append(task)
        return tasks

    def _receive(
        self, job: Job, advance: Callable[[int], object], value: Done | UsageError | OSError
    ) -> None:
        if not isinstance(value, Done):
            self.error = self.error or value
        else:
            self._session.accept(job, value)
            advance(len(job.pairs))

    def _create_scripts(self) -> Iterator[Task]:
        doc = "Write the scripts that command evals lack."
        if not self._running:
            generation = self._guarded(self._generation, None)
            yield from _group(
                names.SCRIPTS, generation.listed_tasks() if generation else [], doc=doc
            )
            return
        yield self._step(
            names.SCRIPTS, self._summarise_scripts, task_dep=[names.SCRIPT_STAGE], doc=doc
        )
        for name in names.members(names.SCRIPTS, self._named):
            yield self._step(name, partial(self._build_script, name))

    def _summarise_scripts(self) -> int:
        text, code = self.generation.summary() if self.generation else ("No script to write.\n", 0)
        self._door.deliver(text)
        return code

    def _build_script(self, name: str) -> int:
        if not (generation := self._generation()):
            raise UsageError(f'there is no task "{name}": no eval has a generated script')
        generation.build_now(name)
        text, code = generation.summary()
        self._door.deliver(text)
        return code

    def _create_pairs(self) -> Iterator[Task]:
        doc = "Grade each page against each of its evals."
        if not self._running:
            from docevals_tasks.graph.listing import listed_pairs

            pairs = self._guarded(lambda: listed_pairs(Session(self.plan)))
            if self.error:
                self._door.complain(self.error)
            yield from _group(
                names.PAIRS, pairs, task_dep=[names.SCRIPTS], doc=doc, clean=[self._clean]
            )
            return
        yield self._step(names.PAIRS, lambda: 0, task_dep=[names.JUDGE_STAGE], doc=doc)
        for name in names.members(names.PAIRS, self._named):
            yield self._step(name, partial(self._grade_named, name))

    def _grade_named(self, name: str) -> int:
        from docevals_tasks.graph.listing import grade_alone

        report = grade_alone(self.plan, name, regrade=self._always)
        self._door.deliver(report)
        return report.exit_code

    def _clean(self, dryrun: bool) -> None:
        from docevals_tasks.graph.listing import remove_results

        self._guarded(lambda: remove_results(self.options, dryrun))

    def _create_reviews(self) -> Iterator[Task]:
        doc = "Apply people's verdicts from reviews.yaml."
        yield self._step(
            names.REVIEWS, lambda: self._session.apply_reviews(), task_dep=[names.PAIRS], doc=doc
        )

    def _create_report(self) -> Iterator[Task]:
        yield self._step(
            names.REPORT,
            self._report,
            take_arguments=self._door.take_arguments,
            task_dep=[names.REVIEWS],
            params=self._door.params,
            clean=[self._clean],
            doc="Evaluate the pages that changed, and report on every page.",
        )

    def _report(self) -> int:
        if not self._running:
            raise UsageError("docevals needs the tasks before it; leave out doit's --single")
        if self.options.estimate:
            self._door.deliver(self._session.estimate())
            return 0
        report = self._session.finish()
        self._door.deliver(report)
        return report.exit_code


def _group(
    name: str, members: Sequence[Task], task_dep: Sequence[str] = (), **fields: Any
) -> Iterator[Task]:
    yield Task(
        name, None, task_dep=[*task_dep, *(t.name for t in members)], has_subtask=True, **fields
    )
    for task in members:
        task.subtask_of = name
        yield task
