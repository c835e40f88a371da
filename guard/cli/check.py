"""`guard check`."""

from collections.abc import Callable
from typing import TypeVar

import click

from guard.cli import config_option, json_option
from guard.core.errors import UsageError
from guard.core.findings import Report
from guard.engine import checking
from guard.engine.guards import NAMES
from guard.engine.options import Options
from guard.engine.places import locate
from guard.repo.git import Repo, required
from guard.repo.scope import Scope
from guard.report.formats import FORMATS, show_as
from guard.setup.notice import warn_if_hooks_gone

Command = TypeVar("Command", bound=Callable[..., int])


def report_options(command: Command) -> Command:
    """What `guard check` and `guard plan check` share."""
    for option in (
        config_option,
        click.option("--fix", is_flag=True, help="Mend what has only one possible meaning."),
        click.option("--strict", is_flag=True, help="Fail on warnings, and hold skills to the specification."),
        json_option,
        click.option(
            "--format", "form", type=click.Choice(list(FORMATS)), default="text", help="How to print the findings."
        ),
    ):
        command = option(command)
    return command


def finish(run: Callable[[], Report], form: str, fix_under: str | None = None) -> int:
    """Runs a check and shows its report. With `fix_under`, first mends what it can in that folder."""
    if fix_under is None:
        report = run()
    else:
        from guard.engine.fixing import fix

        report = fix(fix_under, run)
    show_as(form, report)
    return report.exit_code


@click.command()
@click.argument("paths", nargs=-1, type=click.Path())
@click.option("--staged", is_flag=True, help="Check what the next commit changes, as git's index has it.")
@click.option("--range", "commits", metavar="A..B", help="Check commit B, and every commit since A for scratch.")
@click.option("--only", multiple=True, metavar="GUARDS", help=f"Any of {','.join(NAMES)}.")
@report_options
def check(
    paths: tuple[str, ...],
    staged: bool,
    commits: str | None,
    only: tuple[str, ...],
    form: str,
    as_json: bool,
    strict: bool,
    fix: bool,
    config_file: str | None,
) -> int:
    """Check skills, scratch, plans and plugins: by default the whole working tree."""
    options = Options(only, strict, config_file)
    if as_json:
        form = "json"
    if bool(paths) + staged + (commits is not None) > 1:
        raise UsageError("give only one of PATHS, --staged and --range")
    if fix and (staged or commits is not None):
        raise UsageError("--fix edits files on disk, so it does not go with --staged or --range")
    place = locate(paths)
    if place.repo:
        warn_if_hooks_gone(place.repo)
    if staged:
        return finish(lambda: checking.check(_staged(place.repo), options), form)
    if commits is not None:
        return finish(lambda: checking.check(_range(place.repo, commits), options), form)
    from guard.engine.named import check_place

    return finish(lambda: check_place(place, options), form, place.root if fix else None)


def _staged(repo: Repo | None) -> Scope:
    from guard.repo.staged import Staged

    staged = Staged(required(repo, "--staged"))
    return Scope(staged.snapshot, changes=staged.changes)


def _range(repo: Repo | None, commits: str) -> Scope:
    from guard.repo.history.commits import History

    return Scope.of_history(History.of_range(required(repo, "--range"), commits))
