"""Calling an adapter and running checks, in one tree and with one log."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from guard.core.errors import UsageError
from guard.core.text import one_line, quoted, shorten
from guard.plans.results import FAILED, Result, failure, measure, parse_reply
from guard.plans.running.calls.job import Job
from guard.plans.running.calls.keepers import Keepers, this_python
from guard.plans.running.calls.log import Log


class Adapter(NamedTuple):
    """A program that is started without a shell."""

    words: list[str]
    files: Mapping[str, str]  # the words that name a file from the current folder, and where each is

    @classmethod
    def parse(cls, option: str, command: str) -> "Adapter":
        if sys.platform == "win32":
            command = command.replace("\\", "\\\\")
        try:
            name, *arguments = shlex.split(command) or [""]
        except ValueError as error:
            raise UsageError(f"{option}: {str(error).lower()}") from None
        program = shutil.which(name)
        if not program:
            raise UsageError(f"{option}: {quoted(name)} is not a program that can be run")
        files = {word: os.path.abspath(word) for word in arguments if os.path.isfile(word)}
        return cls([os.path.abspath(program), *arguments], files)

    @classmethod
    def of_agent(cls, name: str) -> "Adapter":
        return cls([*this_python("guard.__main__", "run"), "plan", "adapter", name], {})

    def command(self, folder: str) -> list[str]:
        """It runs at the top of the task's tree, but its files were named from where guard was started."""
        if os.path.realpath(folder) == os.path.realpath("."):
            return self.words
        return [self.files.get(word, word) for word in self.words]


class Checked(NamedTuple):
    failure: str | None
    is_complete: bool  # whether each check had its chance


class Commands:
    def __init__(self, keepers: Keepers, folder: str, log: str, timeout: float, unset: Sequence[str] = ()) -> None:
        self._keepers = keepers
        self._log = Log(log)
        env: dict[str, str | None] = dict.fromkeys(unset)
        env["PWD"] = folder
        self._job = Job("", folder, env, log, timeout)

    async def call(self, adapter: Adapter, title: str, request: dict[str, Any]) -> Result:
        """What the call cost. It is accepted, for now, unless it has failed. `title` names the adapter to a person."""
        task_id = request["task"]["id"]
        bound = request["limits"]["maxTotalTokens"]
        self._log.begin(title)
        job = self._job._replace(command=adapter.command(self._job.folder), request=json.dumps(request) + "\n")
        ending = await self._keepers.run(job)
        if not ending.started:
            return Result(task_id, FAILED, f"the {title} {ending.problem}")
        output = self._log.end_of_part()
        printed = ending.reply.encode("latin-1")
        with suppress(OSError):  # what the call cost matters more than the log
            self._log.begin(f"the {title}'s reply", printed)
        problem = ending.problem
        try:
            reply = parse_reply(printed)
        except ValueError:
            reply = None
            problem = problem or f"printed {_beginning(printed)}, not one JSON reply"
        if not problem:
            return measure(task_id, bound, reply, check_split=True)
        if isinstance(reply, dict) and isinstance(reply.get("error"), str):
            problem += ": " + shorten(reply["error"], 300)
        return failure(task_id, bound, _with_output(f"the {title} {problem}", output), reply)

    async def check(self, checks: Sequence[str]) -> Checked:
        """Runs each, so that one run shows all that has to be mended."""
        failures = []
        is_complete = True
        for check in checks:
            self._log.begin(f"check: {check}")
            ending = await self._keepers.run(self._job._replace(command=check))
            if ending.problem:
                said = f"the check `{shorten(one_line(check), 300)}` {ending.problem}"
                failures.append(_with_output(said, self._log.end_of_part()))
            if not ending.started or (ending.problem and self._keepers.is_stopping):
                is_complete = False
                break
        return Checked("\n".join(failures) or None, is_complete)


def _beginning(printed: bytes) -> str:
    text = printed.strip()[:200].decode(errors="replace")
    if not text:
        return "nothing"
    return quoted(one_line(text))


def _with_output(reason: str, output: list[str]) -> str:
    return "\n".join([reason, *(f"| {line}" for line in output)])
