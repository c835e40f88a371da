"""`guard plan`."""

import sys
from typing import TYPE_CHECKING

import click

from guard.cli import json_option
from guard.cli.adapter import adapter as adapter_command
from guard.cli.check import finish, report_options
from guard.core.console import say, write, write_json
from guard.core.errors import UsageError
from guard.engine.options import Options
from guard.engine.places import locate
from guard.engine.plan_files import check_plan_files, refuse_silenced_faults
from guard.plans.running.project import Project
from guard.repo.git import Repo
from guard.repo.history.commits import History
from guard.report.formats import show_as
from guard.report.text import render_plain

if TYPE_CHECKING:
    from guard.plans.running.means import Workers

plan_argument = click.argument("file", type=click.Path())
timeout_option = click.option(
    "--timeout", type=click.FloatRange(0, min_open=True), default=3600, help="Seconds for each call or check [3600]."
)


@click.group()
def plan() -> None:
    """Check, show and run delegation plans."""


plan.add_command(adapter_command)


def _sound(file: str, as_json: bool) -> Project:
    """The plan, if it passes its check. Otherwise the findings are printed and the command ends."""
    place = locate(())
    [loaded], report, config = check_plan_files(place, [file], Options())
    if report.exit_code:
        show_as("json" if as_json else "text", report)
        raise click.exceptions.Exit(1)
    if report.findings:
        write(render_plain(report), sys.stderr)
    refuse_silenced_faults(loaded)
    return Project(loaded, config, place.root, place.repo)


@plan.command()
@click.argument("files", nargs=-1, required=True, type=click.Path())
@report_options
def check(files: tuple[str, ...], form: str, as_json: bool, strict: bool, fix: bool, config_file: str | None) -> int:
    """Check these files as plans."""
    place = locate(())
    options = Options(strict=strict, config_file=config_file)
    if as_json:
        form = "json"
    return finish(lambda: check_plan_files(place, files, options).report, form, place.root if fix else None)


@plan.command()
@plan_argument
@click.option(
    "--format", "form", type=click.Choice(["text", "json", "mermaid"]), default="text", help="How to print it."
)
@json_option
def show(file: str, form: str, as_json: bool) -> None:
    """Show the waves of tasks, who owns what, and the worst-case spend."""
    from guard.plans import show as views

    if as_json:
        form = "json"
    loaded = _sound(file, form == "json").plan
    if form == "json":
        write_json(views.as_json(loaded))
    elif form == "mermaid":
        say(*views.as_mermaid(loaded))
    else:
        say(*views.as_text(loaded))


@plan.command()
@json_option
def schema(as_json: bool) -> None:
    """Print a JSON Schema for editors."""
    from guard.plans.reading.schema import schema as build

    write_json(build())


@plan.command()
@plan_argument
@click.option("--adapter", metavar="COMMAND", help="Started once for each task, without a shell.")
@click.option("--agent", type=click.Choice(["claude", "codex"]), help="Have this client do the work and the reviews.")
@click.option("--reviewer", metavar="COMMAND", help="An adapter that reviews each high-stakes task.")
@click.option("--resume", is_flag=True, help="Keep what an earlier run accepted, and run the rest.")
@click.option("--overwrite", is_flag=True, help="Start anew, and let tasks replace the evidence of an earlier run.")
@timeout_option
@json_option
def run(
    file: str,
    adapter: str | None,
    agent: str | None,
    reviewer: str | None,
    resume: bool,
    overwrite: bool,
    timeout: float,
    as_json: bool,
) -> int:
    """Run a plan within its budget, and check each task's work."""
    from guard.plans.running.run import run as run_plan
    from guard.plans.running.summary import run_as_text

    if resume and overwrite:
        raise UsageError("give only one of --resume and --overwrite")
    workers = _workers(adapter, agent, reviewer, timeout)
    project = _sound(file, as_json)
    outcome = run_plan(project, workers, _show_progress, resume=resume, overwrite=overwrite)
    if as_json:
        write_json(outcome.to_dict())
    else:
        say(*run_as_text(project, outcome))
    if outcome.is_interrupted:
        raise KeyboardInterrupt(f"interrupted; the ledger is {outcome.ledger}")
    return 0 if outcome.report.all_accepted else 1


def _workers(adapter: str | None, agent: str | None, reviewer: str | None, timeout: float) -> "Workers":
    from guard.plans.agents.clients import require
    from guard.plans.running.calls.commands import Adapter
    from guard.plans.running.means import Workers

    if agent and adapter is None:
        require(agent)
        workers = Workers(Adapter.of_agent(agent), Adapter.of_agent(agent), timeout)
    elif adapter is not None and not agent:
        workers = Workers(Adapter.parse("--adapter", adapter), None, timeout)
    else:
        raise UsageError("give one of --adapter COMMAND and --agent claude|codex")
    if reviewer is not None:
        return workers._replace(reviewer=Adapter.parse("--reviewer", reviewer))
    return workers


def _show_progress(line: str) -> None:
    """Only on a terminal. In a file of the working tree, it would be an edit that no task owns."""
    if sys.stderr.isatty():
        write(line + "\n", sys.stderr)


@plan.command()
@plan_argument
@click.argument("results", type=click.Path(), required=False)
@click.option("--range", "commits", metavar="A..B", help="Fail on each changed path that no task may edit.")
@click.option("--run-checks", is_flag=True, help="Run every task's `checks` in the working tree.")
@timeout_option
@json_option
def verify(file: str, results: str | None, commits: str | None, run_checks: bool, timeout: float, as_json: bool) -> int:
    """Apply the plan's gates to work that has been done.

    RESULTS is a run's ledger, or a JSON object that maps task ids to replies.
    """
    from guard.plans.running.summary import verification_as_text
    from guard.plans.running.verify import verify as apply_gates

    if results is None and commits is None and not run_checks:
        raise UsageError("give RESULTS, --range A..B or --run-checks; without one there is nothing to verify")
    project = _sound(file, as_json)
    history = None
    if commits is not None:
        history = History.of_range(Repo.require("--range"), commits)
    verification = apply_gates(project, results, history, timeout if run_checks else None)
    if as_json:
        write_json(verification.to_dict())
    else:
        say(*verification_as_text(project, verification))
    return 0 if verification.has_passed else 1
