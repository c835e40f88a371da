"""Running tasks within a token budget. No provider, shell or file is touched here: the adapter does all that."""

import asyncio
import heapq
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from typing import Any

from guard.plans.model import Plan, Task
from guard.plans.ownership.owners import Owners
from guard.plans.ownership.patterns import Owned
from guard.plans.reading.builder import plan_from_data
from guard.plans.results import SKIPPED, Result, RunReport, TaskData, failure, settle, unmet_dependency
from guard.plans.rules.tasks import require_valid

Adapter = Callable[[dict[str, Any], dict[str, int]], Awaitable[object]]
Perform = Callable[[Task], Awaitable[Result]]


async def run_bounded(tasks: Sequence[TaskData], options: Mapping[str, Any], adapter: Adapter) -> RunReport:
    """Calls `adapter(task, {"maxTotalTokens": n})` once for each task that the budget admits.

    Raises ValueError, before any call, for invalid tasks or options.
    """
    plan = plan_from_data({"tasks": tasks, "options": options})
    require_valid(plan)
    if not callable(adapter):
        raise ValueError("the adapter must be an async function")
    definitions = [dict(task) for task in tasks]

    async def perform(task: Task) -> Result:
        data = definitions[task.index]
        try:
            # The adapter gets a copy, so that it cannot switch off the task's gates.
            reply = await adapter(dict(data), {"maxTotalTokens": task.bound})
        except asyncio.CancelledError:
            return failure(data["id"], task.bound, "the call was interrupted")
        except Exception as error:
            return failure(data["id"], task.bound, str(error) or type(error).__name__)
        return settle(data, reply)

    report = RunReport(plan.options.get("reserveTokens", 0))
    await Scheduler(plan, report, perform, plan.options["maxConcurrency"]).run()
    return report


def awaited_by(plan: Plan, task: Task) -> Collection[int]:
    """The tasks that have to end before this one is admitted, each once."""
    if task.is_synthesis:
        return [other.index for other in plan.tasks if other is not task]
    return list(dict.fromkeys(plan.graph.needs[task.index]))


class _Turns:
    """Which task is tried next: the first in the plan that waits neither for another task nor for a path.

    Tasks that wait for one path stand in a queue and are tried one at a time, which keeps a crowd linear.
    """

    def __init__(self, plan: Plan, over: Collection[int]) -> None:
        self._plan = plan
        self._owners = Owners((task.index, pattern) for task in plan.tasks for _, pattern in task.owns)
        self._running = 0  # the stakes of the tasks that run, as Owners numbers them
        self._ready: list[int] = []  # a heap, as each queue is, so in the plan's order
        self._waiters: dict[int, list[int]] = defaultdict(list)
        self._unmet: dict[int, int] = {}
        self._queues: dict[Owned, list[int]] = defaultdict(list)
        self._holds_up: dict[int, set[Owned]] = defaultdict(set)
        self._came_from: dict[int, Owned] = {}
        for task in plan.tasks:
            if task.index in over:
                continue
            needs = [need for need in awaited_by(plan, task) if need not in over]
            self._unmet[task.index] = len(needs)
            for need in needs:
                self._waiters[need].append(task.index)
            if not needs:
                self._ready.append(task.index)

    def take(self) -> Task | None:
        """The task holds its paths until it is released."""
        while self._ready:
            task = self._plan.tasks[heapq.heappop(self._ready)]
            if self._claim_paths(task):
                return task
        return None

    def release(self, task: Task) -> None:
        self._running &= ~self._owners.stakes_of(task.index)
        for waiter in self._waiters.pop(task.index, ()):
            self._unmet[waiter] -= 1
            if not self._unmet[waiter]:
                heapq.heappush(self._ready, waiter)
        for pattern in self._holds_up.pop(task.index, ()):
            self._advance(pattern)

    def _claim_paths(self, task: Task) -> bool:
        """Queues the task if a running one owns a path of it."""
        left_queue = self._came_from.pop(task.index, None)
        for _, pattern in task.owns:
            clash = self._owners.first_overlap(pattern, self._running)
            if clash:
                heapq.heappush(self._queues[pattern], task.index)
                self._holds_up[clash.task].add(pattern)
                if left_queue is not None and left_queue != pattern:
                    self._advance(left_queue)
                return False
        if left_queue is not None:
            self._holds_up[task.index].add(left_queue)
        self._running |= self._owners.stakes_of(task.index)
        return True

    def _advance(self, queue: Owned) -> None:
        if self._queues[queue]:
            index = heapq.heappop(self._queues[queue])
            self._came_from[index] = queue
            heapq.heappush(self._ready, index)


class Scheduler:
    """One run of a valid plan, which fills `report`. Tasks that already have a result there are not run.

    `perform` has to give a result even when it is cancelled. `on_result` hears of every other task once.
    """

    def __init__(
        self,
        plan: Plan,
        report: RunReport,
        perform: Perform,
        places: int,
        on_result: Callable[[Result], None] | None = None,
    ) -> None:
        self._plan = plan
        self._report = report
        self._perform = perform
        self._places = places
        self._on_result = on_result
        self.ended = {plan.by_id[result.id].index: result for result in report.results}
        self._turns = _Turns(plan, self.ended)
        self._calls: set[asyncio.Task[None]] = set()
        self._running = 0
        self._reserved = 0

    async def run(self) -> None:
        try:
            self._admit()
            while self._calls:
                done, _ = await asyncio.wait(self._calls, return_when=asyncio.FIRST_COMPLETED)
                self._calls -= done
                for call in done:
                    call.result()
                self._admit()
        finally:
            await self._wind_up()

    def _admit(self) -> None:
        while self._running < self._places:
            task = self._turns.take()
            if not task:
                return
            refusal = self._refusal(task)
            if refusal:
                self._end(task, Result(str(task.id), SKIPPED, refusal))
            else:
                self._reserved += task.bound
                self._running += 1
                self._calls.add(asyncio.ensure_future(self._call(task)))

    def _refusal(self, task: Task) -> str | None:
        if self._report.breached:
            return "an earlier call used more than its bound"
        if self._report.calls + self._running >= self._plan.options["maxCalls"]:
            return "maxCalls is used up"
        unmet = unmet_dependency(self.ended[need] for need in self._plan.graph.needs[task.index])
        if unmet:
            return unmet
        left = self._plan.room(task) - self._report.spent - self._reserved
        if task.bound > left:
            return f"its bound of {task.bound:,} is more than the {max(left, 0):,} tokens left"
        return None

    async def _call(self, task: Task) -> None:
        result = await self._perform(task)
        self._reserved -= task.bound
        self._running -= 1
        self._end(task, result)

    def _end(self, task: Task, result: Result) -> None:
        self.ended[task.index] = result
        self._report.add(result)
        self._turns.release(task)
        if self._on_result:
            self._on_result(result)

    async def _wind_up(self) -> None:
        """Gives every task a result, however the run ends."""
        for call in self._calls:
            call.cancel()
        await asyncio.gather(*self._calls, return_exceptions=True)
        for task in self._plan.tasks:
            if task.index not in self.ended:
                self._end(task, Result(str(task.id), SKIPPED, "the run was interrupted"))
        self._report.results = [self.ended[task.index] for task in self._plan.tasks]
