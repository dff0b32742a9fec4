"""Pairs as `doit list`, `doit info` and `doit clean` see them, and one pair run by its name."""

import os
import shutil
from functools import partial

from doit.task import Task

from docevals_tasks.config.load import load_config
from docevals_tasks.errors import UsageError
from docevals_tasks.files import relative
from docevals_tasks.graph.doit_internals import is_current
from docevals_tasks.graph.jobs import run_job
from docevals_tasks.graph.names import pair_name
from docevals_tasks.graph.session import Session
from docevals_tasks.model import Pair, Report
from docevals_tasks.options import Options
from docevals_tasks.plan.build import Plan


def listed_pairs(session: Session) -> list[Task]:
    session.look_up()
    tasks = []
    for pair in session.pairs:
        grade = session.grades.get(id(pair))
        if grade and grade.status == "skipped":
            tasks.append(
                Task(pair_name(pair), None, uptodate=[True], doc=f"Skipped: {grade.reason}")
            )
        else:
            current = is_current(partial(bool, grade))
            files = session.ledger.task_files(pair)
            doc = " ".join((pair.eval.assertion or pair.eval.grader).split())
            doc = "".join(filter(str.isprintable, doc))
            tasks.append(
                Task(pair_name(pair), None, uptodate=[current], clean=True, doc=doc, **files)
            )
    return tasks


def grade_alone(plan: Plan, name: str, *, regrade: bool) -> Report:
    pages = [
        planned._replace(evals=(spec,))
        for planned in plan.pages
        for spec in planned.evals
        if name.endswith(spec.id) and pair_name(Pair(planned.page, spec, planned.suite)) == name
    ]
    if not pages:
        raise UsageError(f'there is no task "{name}"; `doit list --all eval` names the pairs')
    session = Session(plan._replace(pages=pages, problems=pages[0].problems, whole=False))
    session.look_up(regrade=regrade)
    for stage in (session.code_jobs, session.fetch_jobs, session.judged_jobs):
        for job in list(stage()):
            session.accept(job, run_job(job))
    session.apply_reviews()
    return session.finish()


def remove_results(options: Options, dryrun: bool) -> None:
    """Results only: reviews, baselines, scripts and paid replies stay."""
    folder = load_config(options).state_path("results")
    if os.path.isdir(folder):
        print(f"docevals - removing dir '{relative(folder, os.path.realpath(options.cwd))}'")
        if not dryrun:
            shutil.rmtree(folder)
