"""Running tasks within a token budget. No provider, shell or file is touched here: the adapter does all that."""

import asyncio
import heapq
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from guard.core.nodes import Node
from guard.plans.model import Plan, Task
from guard.plans.ownership.owners import Owners
from guard.plans.ownership.patterns import Owned
from guard.plans.results import Inspect, Result, RunReport, TaskData, failure, settle, unmet_dependency
from guard.plans.rules.tasks import require_valid

Adapter = Callable[[dict[str, Any], dict[str, int]], Awaitable[object]]


async def run_bounded(tasks: Sequence[TaskData], options: Mapping[str, Any], adapter: Adapter) -> RunReport:
    """Calls `adapter(task, {"maxTotalTokens": n})` once for each task that the budget admits.

    Raises ValueError, before any call, for invalid tasks or options.
    """
    plan = Plan().build(Node.of({"tasks": tasks, "options": options}))
    require_valid(plan)
    if not callable(adapter):
        raise ValueError("the adapter must be an async function")
    return await Run(plan, [dict(task) for task in tasks], adapter).to_the_end()


class Run:
    """One run of a valid plan. `data` is what the adapter gets for each task.

    `inspect` is one more gate for results that pass the others. `on_result` hears of each task once, also when the run
    is cancelled.
    """

    def __init__(
        self,
        plan: Plan,
        data: list[dict[str, Any]],
        adapter: Adapter,
        inspect: Inspect | None = None,
        on_result: Callable[[Result], None] | None = None,
    ) -> None:
        self.plan, self.data, self.adapter, self.inspect, self.on_result = plan, data, adapter, inspect, on_result
        self.report = RunReport(plan.options.get("reserveTokens", 0))
        self.owners = Owners((task.index, pattern) for task in plan.tasks for _, pattern in task.owns)
        self.ended: dict[int, Result] = {}
        self.calls: set[asyncio.Task[None]] = set()
        self.running = self.reserved = self.launched = 0  # `running` has a bit for each task
        self.waiting_for: dict[int, list[int]] = defaultdict(list)
        self.unmet = [0] * len(plan.tasks)
        for task in plan.tasks:
            needs = set(range(len(plan.tasks))) - {task.index} if task.is_synthesis else plan.graph.needs[task.index]
            self.unmet[task.index] = len(needs)
            for need in needs:
                self.waiting_for[need].append(task.index)
        # Tasks that wait for one path stand in a queue and are tried one at a time, which keeps a crowd linear.
        self.queues: dict[Owned, list[int]] = defaultdict(list)
        self.holds_up: dict[int, set[Owned]] = defaultdict(set)
        self.came_from: dict[int, Owned] = {}
        self.ready = [index for index, unmet in enumerate(self.unmet) if not unmet]  # a heap, so in the plan's order

    async def to_the_end(self) -> RunReport:
        try:
            while self.ready or self.calls:
                while self.ready and self.running.bit_count() < self.plan.options["maxConcurrency"]:
                    self._admit(self.plan.tasks[heapq.heappop(self.ready)])
                if self.calls:
                    done, self.calls = await asyncio.wait(self.calls, return_when=asyncio.FIRST_COMPLETED)
                    for call in done:
                        call.result()
        finally:
            for call in self.calls:
                call.cancel()
            await asyncio.gather(*self.calls, return_exceptions=True)
            for task in self.plan.tasks:
                if task.index not in self.ended:
                    self._end(task, Result(str(task.id), "skipped", "the run was interrupted"))
        self.report.results = [self.ended[task.index] for task in self.plan.tasks]
        return self.report

    def _try_next(self, pattern: Owned) -> None:
        if self.queues[pattern]:
            task = heapq.heappop(self.queues[pattern])
            self.came_from[task] = pattern
            heapq.heappush(self.ready, task)

    def _admit(self, task: Task) -> None:
        queue = self.came_from.pop(task.index, None)
        for _, pattern in task.owns:
            if clash := self.owners.clash(pattern, self.running):
                heapq.heappush(self.queues[pattern], task.index)
                self.holds_up[clash[0]].add(pattern)
                if queue is not None and queue != pattern:
                    self._try_next(queue)
                return
        if queue is not None:
            self.holds_up[task.index].add(queue)
        if reason := self._refusal(task):
            self._end(task, Result(str(task.id), "skipped", reason))
        else:
            self.reserved += task.bound
            self.running |= 1 << task.index
            self.launched += 1
            self.calls.add(asyncio.ensure_future(self._call(task)))

    def _refusal(self, task: Task) -> str | None:
        if self.report.breached:
            return "an earlier call used more than its bound"
        if self.launched >= self.plan.options["maxCalls"]:
            return "maxCalls is used up"
        if unmet := unmet_dependency(self.ended[need] for need in self.plan.graph.needs[task.index]):
            return unmet
        left = self.plan.room(task) - self.report.spent - self.reserved
        return (
            f"its bound of {task.bound:,} is more than the {max(left, 0):,} tokens left" if task.bound > left else None
        )

    async def _call(self, task: Task) -> None:
        data = self.data[task.index]
        try:
            # The adapter gets a copy, so that it cannot switch off the task's gates.
            reply = await self.adapter(dict(data), {"maxTotalTokens": task.bound})
        except asyncio.CancelledError:
            result = failure(data, "the call was interrupted")
        except Exception as error:
            result = failure(data, str(error) or type(error).__name__)
        else:
            result = settle(data, reply, self.inspect)
        self.reserved -= task.bound
        self.running &= ~(1 << task.index)
        self._end(task, result)

    def _end(self, task: Task, result: Result) -> None:
        self.ended[task.index] = result
        self.report.add(result)
        for waiter in self.waiting_for.pop(task.index, ()):
            self.unmet[waiter] -= 1
            if not self.unmet[waiter]:
                heapq.heappush(self.ready, waiter)
        for pattern in self.holds_up.pop(task.index, ()):
            self._try_next(pattern)
        if self.on_result:
            self.on_result(result)
