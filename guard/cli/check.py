"""`guard check`."""

import os
from collections.abc import Callable
from typing import TypeVar

import click

from guard import check as engine
from guard.cli import config_option, json_option
from guard.errors import UsageError
from guard.files import relative_to
from guard.findings import Report
from guard.options import Options
from guard.repo.disk import Folder
from guard.repo.git import Repo
from guard.repo.scope import Scope
from guard.repo.worktree import WorkTree, work_tree
from guard.report import FORMATS, show_as

Command = TypeVar("Command", bound=Callable[..., int])


def report_options(command: Command) -> Command:
    """What `guard check` and `guard plan check` share."""
    for option in (
        config_option,
        click.option("--fix", is_flag=True, help="Mend what has only one possible meaning."),
        click.option("--strict", is_flag=True, help="Fail on warnings, and hold skills to the specification."),
        json_option,
        click.option("--format", "form", type=click.Choice(FORMATS), default="text", help="How to print the findings."),
    ):
        command = option(command)
    return command


def finish(run: Callable[[], Report], fix_under: str | None, form: str) -> int:
    if fix_under is None:
        report = run()
    else:
        from guard.fix import fix

        report = fix(fix_under, run)
    show_as(form, report)
    return report.exit_code


@click.command()
@click.argument("paths", nargs=-1, type=click.Path())
@click.option("--staged", is_flag=True, help="Check what the next commit changes, as git's index has it.")
@click.option("--range", "commits", metavar="A..B", help="Check commit B, and every commit since A for scratch.")
@click.option("--only", multiple=True, metavar="GUARDS", help="Any of skills,scratch,plans.")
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
    """Check skills, scratch and plans: by default the whole working tree."""
    options, form = Options(only, strict, config_file), "json" if as_json else form
    if bool(paths) + staged + (commits is not None) > 1:
        raise UsageError("give only one of PATHS, --staged and --range")
    if staged or commits is not None:
        if fix:
            raise UsageError("--fix edits files on disk, so it does not go with --staged or --range")
        return finish(lambda: engine.check(_in_git(commits), options), None, form)
    repo, root, named = locate(paths)
    return finish(lambda: engine.check(_on_disk(repo, root, named), options), root if fix else None, form)


def _in_git(commits: str | None) -> Scope:
    if commits is not None:
        from guard.repo.history import History

        return Scope.of_history(History.of_range(Repo.require("--range"), commits))
    from guard.repo.staged import Staged

    staged = Staged(Repo.require("--staged"))
    return Scope(staged.snapshot, changes=staged.changes)


def locate(paths: tuple[str, ...]) -> tuple[Repo | None, str, list[str]]:
    """The repository or folder that the paths lie in, and the paths from its root."""
    here = os.getcwd()
    places = list(map(_place, paths))
    folders = [place if os.path.isdir(place) else os.path.dirname(place) for place in places]
    try:
        common = os.path.commonpath(folders or [here])
    except ValueError:
        raise UsageError("these paths are on different drives; check them one at a time") from None
    repo = Repo.find()
    for path, place in zip(paths, places, strict=True):
        refuse_escape(repo.root if repo else here, path, place)
    if not repo or relative_to(repo.root, common) is None or _is_nested(repo, common):
        repo = Repo.find(common, foreign=True) if common != here else repo
    if repo:
        root = repo.root
    elif relative_to(here, common) is not None:
        root = here
    else:  # one folder up, a skill's folder keeps its name
        root = os.path.dirname(common) if os.path.exists(os.path.join(common, "SKILL.md")) else common
    return repo, root, [relative_to(root, place) or "" for place in places]


def refuse_escape(root: str, path: str, real: str) -> None:
    if relative_to(root, os.path.abspath(path)) and relative_to(root, real) is None:
        raise UsageError(f"{path} leads out of {root} through a link; name its target, if you mean that")


def _place(path: str) -> str:
    """Without links, except that a linked file stays itself."""
    if not os.path.lexists(path):
        raise UsageError(f"{path} does not exist")
    folder, name = os.path.split(os.path.abspath(path))
    return os.path.realpath(path) if os.path.isdir(path) else os.path.join(os.path.realpath(folder), name)


def _is_nested(repo: Repo, folder: str) -> bool:
    """Whether a submodule or another repository lies between the root and this folder."""
    while folder != repo.root and not os.path.lexists(os.path.join(folder, ".git")):
        folder = os.path.dirname(folder)
    return folder != repo.root


def _on_disk(repo: Repo | None, root: str, named: list[str]) -> Scope:
    if not repo:
        return Scope(Folder(root, sorted({path.partition("/")[0] for path in named}) or [""]), named or None)
    tree = work_tree(repo)
    # Passing an ignored path that was asked for by name would be a pass without a check.
    ignored = [path for path in named if path and not (tree.get(path) or tree.is_folder(path))]
    return Scope(WorkTree(repo, forced=ignored) if ignored else tree, named or None)
