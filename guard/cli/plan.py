"""`guard plan`."""

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from guard.check import judge
from guard.cli import json_option
from guard.cli.check import finish, refuse_escape, report_options
from guard.console import say, warn, write, write_json
from guard.errors import UsageError, reason
from guard.files import read_limited, relative_to
from guard.findings import Report
from guard.options import Options
from guard.plans import find
from guard.plans.check import check_plans
from guard.repo.disk import Folder
from guard.repo.git import Repo
from guard.repo.scope import Scope
from guard.repo.worktree import WorkTree
from guard.report import show_as
from guard.report.text import render
from guard.text import count, quoted, some

if TYPE_CHECKING:
    from guard.plans.model import Plan
    from guard.plans.results import RunReport

plan_argument = click.argument("file", type=click.Path())


@click.group()
def plan() -> None:
    """Check, show and run delegation plans."""


def _root() -> tuple[Repo | None, str]:
    repo = Repo.find()
    return repo, repo.root if repo else os.getcwd()


def _load(repo: Repo | None, root: str, files: Sequence[str], options: Options) -> tuple[list["Plan"], Report]:
    """A file that is named here is a plan, whatever its name, and wherever it lies."""
    named = {os.path.realpath(file): file for file in files}
    inside = [path for real in named if (path := relative_to(root, real))]
    tree = WorkTree(repo) if repo and inside and not repo.bare else None  # for the other plans' scratch paths
    disk, plans = Folder(root, ()), []
    for real, file in named.items():
        refuse_escape(root, file, real)
        try:
            plans.append(find.load(disk, relative_to(root, real) or real, read_limited(file, find.MAX_SIZE)))
        except OSError as error:
            raise UsageError(reason(error)) from None
    config, others = options.config(disk), []
    if tree and not all(map(config.hides, inside)):
        others = list(find.find_plans(Scope(tree), config, frozenset(inside)))
    sources = {each.path: each.source for each in plans if each.source}
    return plans, Report(judge(check_plans(plans, others), config, options.strict, lambda _: sources), 0, len(plans))


def _sound(file: str, as_json: bool) -> tuple["Plan", str]:
    """The plan and its root, if it passes its check. Otherwise the findings are printed and the command ends."""
    repo, root = _root()
    [loaded], report = _load(repo, root, [file], Options())
    if report.exit_code:
        show_as("json" if as_json else "text", report)
        raise click.exceptions.Exit(1)
    if report.findings:
        write(render(report), sys.stderr)
    from guard.plans.rules import require_valid

    try:
        require_valid(loaded)
    except ValueError as error:  # a comment or the config has silenced a fault that still stands in the way
        warn(f"{loaded.path} cannot be used: {error}")
        raise click.exceptions.Exit(1) from None
    return loaded, root


@plan.command()
@click.argument("files", nargs=-1, required=True, type=click.Path())
@report_options
def check(files: tuple[str, ...], form: str, as_json: bool, strict: bool, fix: bool, config_file: str | None) -> int:
    """Check these files as plans."""
    (repo, root), options = _root(), Options(strict=strict, config_file=config_file)
    return finish(lambda: _load(repo, root, files, options)[1], root if fix else None, "json" if as_json else form)


@plan.command()
@plan_argument
@click.option(
    "--format", "form", type=click.Choice(["text", "json", "mermaid"]), default="text", help="How to print it."
)
@json_option
def show(file: str, form: str, as_json: bool) -> None:
    """Show the waves of tasks, who owns what, and the worst-case spend."""
    from guard.plans import show as views

    loaded, _ = _sound(file, as_json or form == "json")
    if as_json or form == "json":
        write_json(views.as_json(loaded))
    else:
        say(*(views.as_mermaid if form == "mermaid" else views.as_text)(loaded))


@plan.command()
@json_option
def schema(as_json: bool) -> None:
    """Print a JSON Schema for editors."""
    from guard.plans.schema import schema as build

    write_json(build())


@plan.command()
@plan_argument
@click.option("--adapter", required=True, metavar="COMMAND", help="Started once for each task, without a shell.")
@click.option("--timeout", type=click.FloatRange(0, min_open=True), default=3600, help="Seconds for each task [3600].")
@click.option("--overwrite", is_flag=True, help="Let tasks replace the evidence of an earlier run.")
@json_option
def run(file: str, adapter: str, timeout: float, overwrite: bool, as_json: bool) -> int:
    """Check a plan, then run it within its budget."""
    from guard.plans.adapter import CommandAdapter
    from guard.plans.run import run as run_plan

    loaded, root = _sound(file, as_json)
    if not loaded.options:
        raise UsageError(f"{file} has no `options`; a run needs capTokens, maxCalls and maxConcurrency")
    ended = 0

    def progress(task: str, state: str) -> None:
        nonlocal ended
        ended += state != "running"
        if sys.stderr.isatty():
            write(f"[{ended}/{len(loaded.tasks)}] {task}: {state}\n", sys.stderr)

    return _finish_run(
        loaded, run_plan(loaded, root, CommandAdapter(adapter, root, timeout), overwrite, progress), as_json
    )


@plan.command()
@plan_argument
@click.argument("results", type=click.Path())
@json_option
def verify(file: str, results: str, as_json: bool) -> int:
    """Apply the plan's gates to work that something else ran."""
    from guard.plans.verify import read_replies
    from guard.plans.verify import verify as apply_gates

    loaded, root = _sound(file, as_json)
    replies = read_replies(results)
    if strangers := [quoted(name) for name in replies if name not in loaded.by_id]:
        warn(f"{results} has {count(len(strangers), 'result')} for no task of the plan: {some(strangers)}")
    return _finish_run(loaded, apply_gates(loaded, root, replies), as_json)


def _finish_run(loaded: "Plan", report: "RunReport", as_json: bool) -> int:
    from guard.plans.show import run_as_text

    if as_json:
        write_json(report.to_dict())
    else:
        say(*run_as_text(loaded, report))
    return int(not report.all_accepted)
