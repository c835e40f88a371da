"""`guard skills diff`."""

import click

from guard.cli import json_option
from guard.core.console import say, write_json
from guard.core.errors import UsageError
from guard.core.text import shell_word
from guard.drift.review import page, scopes, styles
from guard.drift.review.review import review, to_json
from guard.engine.options import config_loader
from guard.repo.git import Repo
from guard.repo.history.commits import History
from guard.repo.scope import Scope
from guard.repo.staged import Staged

_STYLES = {"text": styles.TEXT, "markdown": styles.MARKDOWN}


@click.command()
@click.argument("commits", metavar="[A..B]", required=False)
@click.option("--staged", is_flag=True, help="Review what is staged.")
@click.option("--format", "form", type=click.Choice([*_STYLES, "json"]), default="text", help="How to print it.")
@json_option
def diff(commits: str | None, staged: bool, form: str, as_json: bool) -> None:
    """Tell a reviewer what a range, the staged content or the working tree does to skills."""
    found = review(_scope(commits, staged), config_loader(remember=False))
    if as_json or form == "json":
        write_json(to_json(found))
    else:
        say(*page.render(found, _STYLES[form]))


def _scope(commits: str | None, staged: bool) -> Scope:
    if commits is not None and staged:
        raise UsageError("give a range or --staged, not both")
    if commits is not None and ".." not in commits[1:]:
        raise UsageError(f"give a range A..B, such as origin/main..HEAD, not {shell_word(commits)}")
    repo = Repo.require("`guard skills diff`")
    if commits:
        return Scope.of_history(History.of_range(repo, commits))
    if repo.bare:
        raise UsageError("there is no working tree here, so give a range A..B")
    if staged:
        return scopes.of_staged(Staged(repo))
    return scopes.of_work_tree(repo)
