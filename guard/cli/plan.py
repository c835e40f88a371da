"""`guard plan`."""

import sys
from typing import TYPE_CHECKING

import click

from guard.cli import json_option
from guard.cli.adapter import adapter as adapter_command
from guard.cli.check import finish, report_options
from guard.core.console import say, warn, write, write_json
from guard.core.errors import UsageError
from guard.core.text import count, quoted, some
from guard.engine.options import Options
from guard.engine.plan_files import check_plan_files
from guard.engine.scopes import locate
from guard.report.formats import show_as
from guard.report.text import render_plain

if TYPE_CHECKING:
    from guard.plans.model import Plan
    from guard.plans.results import RunReport

plan_argument = click.argument("file", type=click.Path())


@click.group()
def plan() -> None:
    """Check, show and run delegation plans."""


plan.add_command(adapter_command)


def _sound(file: str, as_json: bool) -> tuple["Plan", str]:
    """The plan and its root, if it passes its check. Otherwise the findings are printed and the command ends."""
    place = locate(())
    [loaded], report, _ = check_plan_files(place, [file], Options())
    if report.exit_code:
        show_as("json" if as_json else "text", report)
        raise click.exceptions.Exit(1)
    if report.findings:
        write(render_plain(report), sys.stderr)
    from guard.plans.rules.tasks import require_valid

    try:
        require_valid(loaded)
    except ValueError as error:  # a comment or the config has silenced a fault that still stands in the way
        warn(f"{loaded.path} cannot be used: {error}")
        raise click.exceptions.Exit(1) from None
    return loaded, place.root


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

    loaded, _ = _sound(file, as_json or form == "json")
    if as_json or form == "json":
        write_json(views.as_json(loaded))
    else:
        say(*(views.as_mermaid if form == "mermaid" else views.as_text)(loaded))


@plan.command()
@json_option
def schema(as_json: bool) -> None:
    """Print a JSON Schema for editors."""
    from guard.plans.reading.schema import schema as build

    write_json(build())


@plan.command()
@plan_argument
@click.option("--adapter", required=True, metavar="COMMAND", help="Started once for each task, without a shell.")
@click.option("--timeout", type=click.FloatRange(0, min_open=True), default=3600, help="Seconds for each task [3600].")
@click.option("--overwrite", is_flag=True, help="Let tasks replace the evidence of an earlier run.")
@json_option
def run(file: str, adapter: str, timeout: float, overwrite: bool, as_json: bool) -> int:
    """Check a plan, then run it within its budget."""
    from guard.plans.running.adapter import CommandAdapter
    from guard.plans.running.run import run as run_plan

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
    from guard.plans.running.verify import read_replies
    from guard.plans.running.verify import verify as apply_gates

    loaded, root = _sound(file, as_json)
    replies = read_replies(results)
    if strangers := [quoted(name) for name in replies if name not in loaded.by_id]:
        warn(f"{results} has {count(len(strangers), 'result')} for no task of the plan: {some(strangers)}")
    return _finish_run(loaded, apply_gates(loaded, root, replies), as_json)


def _finish_run(loaded: "Plan", report: "RunReport", as_json: bool) -> int:
    from guard.plans.running.summary import run_as_text

    if as_json:
        write_json(report.to_dict())
    else:
        say(*run_as_text(loaded, report))
    return int(not report.all_accepted)
