"""Runs jobs side by side, and starts each only when the budget holds all of it."""

import asyncio
from collections.abc import Callable, Sequence

from docevals_tasks.llm import transport
from docevals_tasks.llm.cache import key_of, unsent
from docevals_tasks.llm.request import Job, Reply, Request
from docevals_tasks.llm.retry import Caller
from docevals_tasks.model import Spend


class Dispatcher:
    def __init__(
        self,
        caller: Caller,
        recall: Callable[[str], Reply | None],
        keep: Callable[[str, Reply], None],
        advance: Callable[[int], object],
    ) -> None:
        self._caller = caller
        self._budget = caller.budget
        self._recall = recall
        self._keep = keep
        self._advance = advance
        self._asked: dict[str, asyncio.Task[Reply]] = {}  # pages that are alike share replies

    def run(self, jobs: Sequence[Job]) -> list[list[Reply]]:
        async def in_session() -> list[list[Reply]]:
            async with transport.session():
                return await self._run(jobs)

        return asyncio.run(in_session())

    async def _run(self, jobs: Sequence[Job]) -> list[list[Reply]]:
        started = []
        running: set[asyncio.Task[list[Reply]]] = set()
        try:
            for job in jobs:
                # What running jobs give back may make room for this one.
                while running and (
                    len(running) >= self._caller.concurrency or self._over_budget(job)
                ):
                    running = await _one_done(running)
                started.append(self._start(job))
                running.add(started[-1])
            return await asyncio.gather(*started)
        finally:
            for task in (*started, *self._asked.values()):
                task.cancel()
            await asyncio.gather(*started, *self._asked.values(), return_exceptions=True)

    def _unasked(self, job: Job) -> dict[str, Request]:
        keyed = ((key_of(request), request) for request in job.requests)
        return {k: request for k, request in keyed if k not in self._asked and not self._recall(k)}

    def _over_budget(self, job: Job) -> str | None:
        if self._budget.max_turns is None and self._budget.max_cost is None:
            return None
        requests = [*self._unasked(job).values(), *job.then_like]
        return self._budget.refusal(self._budget.claim_for(requests))

    def _start(self, job: Job) -> asyncio.Task[list[Reply]]:
        """Claims the budget with no await, so that no other job can come between."""
        unasked = self._unasked(job)
        if reason := self._over_budget(job):
            self._advance(len(unasked) + len(job.then_like))
            return asyncio.create_task(self._refuse(job, reason))
        self._budget.take(self._budget.claim_for([*unasked.values(), *job.then_like]))
        for key, request in unasked.items():
            self._asked[key] = asyncio.create_task(self._fetch(key, request))
        return asyncio.create_task(self._finish(job, set(unasked)))

    async def _refuse(self, job: Job, reason: str) -> list[Reply]:
        return unsent(job, self._recall, Reply(error=reason, fault="budget"))

    async def _fetch(self, key: str, request: Request) -> Reply:
        reply = await self._caller.call(request)
        if not reply.error:
            self._keep(key, reply)
        self._advance(1)
        return reply

    async def _finish(self, job: Job, own: set[str]) -> list[Reply]:
        replies = []
        for key in map(key_of, job.requests):
            if key in own:
                own.remove(key)
                replies.append(await self._asked[key])
            else:
                shared = self._recall(key) or await self._asked[key]
                replies.append(shared._replace(cached=not shared.error, spend=Spend()))
        self._budget.give_back(self._budget.claim_for(job.then_like))
        if job.then and not any(reply.error for reply in replies):
            return replies + await self._start(Job(job.then(replies)))
        self._advance(len(job.then_like))
        return replies


async def _one_done(running: set[asyncio.Task[list[Reply]]]) -> set[asyncio.Task[list[Reply]]]:
    done, rest = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
    for task in done:
        task.result()  # a reply that can't be stored stops the spending
    return rest
