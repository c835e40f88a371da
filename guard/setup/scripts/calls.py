"""Where a shell script calls guard, and whether such a call would guard anything."""

import os
import re
import sysconfig
from typing import NamedTuple

from guard.core.stages import REINDEX_HOOKS
from guard.core.text import shell_word
from guard.setup.routes import Gap, Route, covers_scratch, upload_gap
from guard.setup.scripts import lines, shell
from guard.setup.scripts.shell import Command
from guard.setup.site import Site

_COMMIT_NAMES = ("pre-commit", "pre-merge-commit", "pre-applypatch", "runner")
_LAUNCHERS = r"(guard|python[\d.]*|py|uvx?|pipx|poetry|pdm|pipenv|hatch|pixi|mise|conda)(\.exe)?|\$.*"
_PREFIXES = r"exec|command|env|time|\w+=.*"
_READS_INPUT = r"""(?x) (\w+=\S*\ )* (read\b | xargs\b | tee\b | cat(\ -)?$) | .*\$\(cat(\ -)?[);] | .*/dev/stdin """


class Script(NamedTuple):
    text: str
    path: str  # of the file that holds it
    through: str  # what doctor calls it
    stops_at_errors: bool = False  # it is started with `sh -e`

    @classmethod
    def at(cls, site: Site, path: str, manager: str = "") -> "Script":
        through = site.shown(path)
        if manager:
            through = f"{manager} ({through})"
        return cls(site.read(path), path, through)


class Call(NamedTuple):
    program: str
    args: list[str]  # those that guard gets

    def serves(self, stage: str) -> bool:
        command, *rest = self.args
        if command == "check":
            return stage in _COMMIT_NAMES and "--staged" in rest
        if command != "hook" or not rest:
            return False
        for alike in (_COMMIT_NAMES, REINDEX_HOOKS):
            if stage in alike:
                return rest[0] in alike
        return rest[0] == stage

    @property
    def only(self) -> tuple[str, ...]:
        names = ",".join(option(self.args, "--only"))
        return tuple(filter(None, names.split(",")))

    def missing(self, site: Site, path: str) -> Gap | None:
        """`path` is the file that makes the call."""
        if self.program.startswith("$"):
            return None
        if os.path.basename(self.program) == "guard" and site.lacks_guard(self.program):
            fix = f'export PATH={shell_word(sysconfig.get_path("scripts"))}:"$PATH"'
            return Gap(f"`{self.program}` is not found, or is another program, so the hook fails", fix)
        if site.lacks(self.program):
            return Gap(f"`{self.program}` is not found, so the hook fails", site.edit(path))
        return None


def option(args: list[str], name: str) -> list[str]:
    """The values of `--name VALUE` and `--name=VALUE`."""
    values = []
    for word, following in zip(args, [*args[1:], ""], strict=False):
        if word == name:
            values.append(following)
        elif word.startswith(name + "="):
            values.append(word.removeprefix(name + "="))
    return values


def call_in(words: list[str]) -> Call | None:
    """The call of guard that a command makes: directly, through a launcher such as `uv run`, or through `sh -c`."""
    while words and re.fullmatch(_PREFIXES, words[0]):
        words = words[1:]
    if len(words) > 2 and words[0] in ("sh", "bash") and words[1] == "-c":
        inner = (call_in(command.values) for command in shell.commands(words[2]))
        return next(filter(None, inner), None)
    if not words or not re.fullmatch(_LAUNCHERS, os.path.basename(words[0])):
        return None
    for position, word in enumerate(words[:-1]):
        if os.path.basename(word) in ("guard", "guard.exe"):
            return Call(words[0], words[position + 1 :])
    return None


def script_routes(site: Site, script: Script, stage: str, pin: lines.Pin | None = None) -> list[Route]:
    """One route for each call of guard that is meant for this stage."""
    commands = shell.commands(script.text)
    stops_at_errors = script.stops_at_errors or lines.has_errexit(script.text)
    pin = pin or lines.pin_in(script.text)
    routes = []
    holds_back_uploads = False
    for position, command in enumerate(commands):
        call = call_in(command.values)
        if not call or not call.serves(stage):
            continue
        problem = _problem(commands, position, stage, stops_at_errors)
        if not problem and covers_scratch(call.only):
            holds_back_uploads = True
        if problem:
            gap: Gap | None = Gap(f"in {script.through}, {problem}")
        elif pin:
            gap = _missing_python(site, pin)
        else:
            gap = call.missing(site, script.path)
        routes.append(Route(script.through, gap, call.only))
    if stage == "pre-push" and lines.uploads(script.text) and not holds_back_uploads:
        routes.append(Route(script.through, upload_gap(script.through)))
    return routes


def _problem(commands: list[Command], position: int, stage: str, stops_at_errors: bool) -> str | None:
    command = commands[position]
    above = commands[:position]
    for each in above:
        if shell.may_end_well(each):
            return f"`{' '.join(each.words[:2])}` comes before the call of guard"
    if not shell.is_reached(command):
        return "guard is called only under a condition"
    if stage in REINDEX_HOOKS:
        return None
    if not shell.failure_counts(commands, position, stops_at_errors):
        return "the script goes on when guard refuses"
    if stage == "pre-push":
        return _push_problem(command, above)
    return None


def _push_problem(command: Command, above: list[Command]) -> str | None:
    if not re.search(r"\$\{?[@*2]", command.text):
        return 'guard is not told the remote, which is in "$@"'
    if any(lines.uploads(each.text) for each in above):
        return "git-lfs uploads before guard is called"
    readers = [each for each in above if not each.has_input and re.match(_READS_INPUT, each.text)]
    if command.has_input and not readers:
        return "guard is not given git's list of refs"
    if command.has_input:
        readers = readers[:-1]  # the last one has saved the list for guard
    if readers:
        return f"`{' '.join(readers[0].words[:2])}` uses up git's list of refs before guard is called"
    return None


def _missing_python(site: Site, pin: lines.Pin) -> Gap | None:
    if (not site.lacks(pin.python) and os.path.isdir(pin.package)) or not site.lacks_guard():
        return None
    return Gap(f"guard is no longer at {pin.python}, and is not on PATH, so the hook fails")
