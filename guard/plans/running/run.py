"""`guard plan run`: the scheduler with a command as its adapter, a ledger, and evidence on disk."""

import asyncio
import os
import signal
from collections.abc import Callable
from contextlib import suppress

from guard.config.model import SCRATCH
from guard.core.errors import RefusedError
from guard.core.text import some
from guard.plans.model import Plan, Task
from guard.plans.results import Result, RunReport, TaskData, failure, settle
from guard.plans.running import proof
from guard.plans.running.ledger import Ledger
from guard.plans.scheduler import Adapter, Scheduler

Progress = Callable[[str, str], None]  # a task's id, and its new state


def run(plan: Plan, root: str, adapter: Adapter, overwrite: bool, progress: Progress) -> RunReport:
    if not plan.tasks:
        return RunReport(plan.options.get("reserveTokens", 0))
    _prepare(plan, root, overwrite)
    return asyncio.run(_Runner(plan, root, adapter, progress).run())


def _prepare(plan: Plan, root: str, overwrite: bool) -> None:
    paths = [task.scratch for task in plan.tasks]
    folders = sorted(set(map(os.path.dirname, paths)))
    if outside := [path for path in (*folders, *paths) if not proof.stays_in_scratch(root, path)]:
        raise RefusedError(f"{outside[0]} leads out of scratch through a link; nothing was run")
    if not overwrite and (earlier := [path for path in paths if proof.written_at(root, path) is not None]):
        raise RefusedError(
            f"an earlier run left {some(earlier, 3)}; move it, use another run folder, or pass --overwrite"
        )
    for folder in (SCRATCH, *folders):
        os.makedirs(os.path.join(root, folder), 0o700, exist_ok=True)


class _Runner:
    def __init__(self, plan: Plan, root: str, adapter: Adapter, progress: Progress) -> None:
        self.plan, self.root, self.adapter, self.progress = plan, root, adapter, progress
        folder = os.path.join(root, os.path.dirname(plan.tasks[0].scratch))
        ids = [str(task.id) for task in plan.tasks]
        self.ledger = Ledger(folder, plan.path, ids, plan.options.get("reserveTokens", 0))
        self.before: dict[str, int | None] = {}
        self.write_is_due = False

    async def run(self) -> RunReport:
        report = RunReport(self.plan.options.get("reserveTokens", 0))
        scheduler = Scheduler(self.plan, report, self._call, self.plan.options["maxConcurrency"], self._ended)
        work = asyncio.ensure_future(scheduler.run())
        self.loop = loop = asyncio.get_running_loop()
        stopping: list[int] = []

        def stop(number: int, _: object) -> None:
            if not stopping:  # a second Ctrl-C must not cut the clean-up short
                loop.call_soon_threadsafe(work.cancel)
            stopping.append(number)

        # Adapters are in sessions of their own, so no signal reaches them unless we pass it on.
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            if hasattr(signal, name):
                signal.signal(getattr(signal, name), stop)
        state = "interrupted"
        try:
            await work
            state = "finished"
            return report
        except asyncio.CancelledError:
            raise KeyboardInterrupt(f"interrupted; the ledger is {self.ledger.path}") from None
        finally:
            self.write_is_due = False
            self.ledger.write(state)

    async def _call(self, planned: Task) -> Result:
        task = planned.node.plain()
        self.before[task["id"]] = proof.written_at(self.root, task["scratch"])
        self.ledger.running(task["id"], task["upperBound"])
        self.progress(task["id"], "running")
        try:
            reply = await self.adapter(task, {"maxTotalTokens": planned.bound})
        except asyncio.CancelledError:
            return failure(task, "the call was interrupted")
        except Exception as error:
            return failure(task, str(error))
        return settle(task, reply, self._inspect)

    def _inspect(self, task: TaskData) -> str | None:
        if missing := proof.missing_proof(self.root, task["scratch"], self.plan):
            return missing
        written = proof.written_at(self.root, task["scratch"]) or 0
        is_old = written < self.ledger.started or written == self.before[task["id"]]
        return "its scratch file was not written by this call" if is_old else None

    def _ended(self, result: Result) -> None:
        self.ledger.ended(result)
        self.progress(result.id, result.status)
        # Thousands of tasks can be skipped in one step, which needs only one write.
        if not self.write_is_due:
            self.write_is_due = True
            self.loop.call_soon(self._write)

    def _write(self) -> None:
        if self.write_is_due:
            self.write_is_due = False
            with suppress(OSError):  # the next launch, or the end of the run, reports it
                self.ledger.write()
