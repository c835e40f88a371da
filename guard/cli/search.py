"""The `guard skills` commands that read the index."""

import re
import sys
from collections.abc import Iterator

import click

from guard.cli import json_option
from guard.cli.skills import with_library
from guard.core.console import say, warn, write, write_json
from guard.core.text import count, shorten
from guard.library.library import MAX_TOP, MIN_SEARCHES, TOP, Library
from guard.library.records import Hit

archived_option = click.option("--include-archived", is_flag=True, help="Include archived skills.")


class _Search(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, [_kept_from_options(word) for word in args])


def _kept_from_options(word: str) -> str:
    """A prompt may start with a dash, and no option's name has a space in it."""
    if re.match(r"-[^=]*\s", word):
        return " " + word
    return word


@click.command(cls=_Search)
@click.argument("query", nargs=-1, required=True)
@click.option("--top", type=click.IntRange(1, MAX_TOP), default=TOP, metavar="N", help=f"How many to list [{TOP}].")
@archived_option
@click.option("--explain", is_flag=True, help="Show the parts of each score.")
@json_option
@with_library
def search(library: Library, query: tuple[str], top: int, include_archived: bool, explain: bool, as_json: bool) -> None:
    """Find skills for a prompt or some keywords. Never prints a body."""
    hits = library.search(" ".join(query), top, include_archived)
    if as_json:
        write_json([hit.to_json(explain) for hit in hits])
    elif hits:
        say(*_table(hits, explain))
    else:
        warn("no skill matches")


def _table(hits: list[Hit], explain: bool) -> Iterator[str]:
    width = min(64, max(len(hit.handle) for hit in hits))
    for hit in hits:
        yield f"{shorten(hit.handle, 200):{width}}  {hit.score:8.3g}  {hit.state:10}  {shorten(hit.description, 160)}"
        if explain:
            yield "    " + "  ".join(f"{name} {part:.2f}" for name, part in hit.parts.items())


@click.command()
@click.argument("skill", metavar="ID")
@click.option("--revision", metavar="REV", help="Refuse any revision but this one.")
@archived_option
@click.option("--context", default="", metavar="QUERY", help="The query that led here, for similar ones to learn from.")
@json_option
@with_library
def fetch(
    library: Library, skill: str, revision: str | None, include_archived: bool, context: str, as_json: bool
) -> None:
    """Print a skill's SKILL.md exactly as it was indexed."""
    fetched = library.fetch(skill, revision, include_archived, context)
    if as_json:
        write_json(fetched._asdict())
    elif sys.stdout.isatty():
        say(*fetched.content.expandtabs().splitlines())
    else:
        write(fetched.content)


@click.command()
@click.argument("skill", metavar="ID")
@json_option
@with_library
def use(library: Library, skill: str, as_json: bool) -> None:
    """Record that a skill was of use."""
    name = library.use(skill)
    if name is None:
        warn("git's directory is read-only here, so this use is not recorded")
        if as_json:
            write_json({"skill_id": skill, "event": None})
    elif as_json:
        write_json({"skill_id": name, "event": "USED"})
    else:
        say(f"Recorded a use of {name}.")


@click.command()
@json_option
@with_library
def stats(library: Library, as_json: bool) -> None:
    """Count the skills by state, and list recent events."""
    numbers = library.stats()
    if as_json:
        write_json(numbers.to_json())
        return
    total = count(numbers.skills, "skill")
    states = [f"{number:,} {state}" for state, number in numbers.states.items() if number]
    if states:
        total += ": " + ", ".join(states)
    say(total)
    say("Events: " + ", ".join(f"{number:,} {kind}" for kind, number in numbers.events.items()))
    for each in numbers.recent:
        say(f"  {each.time}  {each.event:11} {each.skill_id}".rstrip())


@click.command()
@click.option(
    "--min-searches",
    type=click.IntRange(0),
    default=MIN_SEARCHES,
    metavar="N",
    help=f"The fewest suggestions [{MIN_SEARCHES}].",
)
@json_option
@with_library
def graveyard(library: Library, min_searches: int, as_json: bool) -> None:
    """List skills that are often suggested and almost never fetched."""
    skills = library.graveyard(min_searches)
    if as_json:
        write_json([skill._asdict() for skill in skills])
        return
    if not skills:
        say("The graveyard is empty.")
    for skill in skills:
        say(f"{skill.skill_id}  suggested {skill.suggested:,}, fetched {skill.fetched:,}")
