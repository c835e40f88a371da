"""The `guard skills` commands that read the index."""

import re
import sys
from collections.abc import Iterator

import click

from guard.cli import json_option
from guard.cli.skills import with_library
from guard.core.console import say, warn, write, write_json
from guard.core.text import count, shorten
from guard.library.library import MAX_TOP, MIN_SEARCHES, TOP, Json, Library, as_path

archived_option = click.option("--include-archived", is_flag=True, help="Include archived skills.")


def handle(hit: Json) -> str:
    """What `fetch` takes for this hit."""
    return as_path(hit["path"]) if hit.get("ambiguous") else str(hit["skill_id"])


class _Search(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A prompt may start with a dash, and no option's name has a space in it."""
        return super().parse_args(ctx, [" " * bool(re.match(r"-[^=]*\s", word)) + word for word in args])


@click.command(cls=_Search)
@click.argument("query", nargs=-1, required=True)
@click.option("--top", type=click.IntRange(1, MAX_TOP), default=TOP, metavar="N", help=f"How many to list [{TOP}].")
@archived_option
@click.option("--explain", is_flag=True, help="Show the parts of each score.")
@json_option
@with_library
def search(library: Library, query: tuple[str], top: int, include_archived: bool, explain: bool, as_json: bool) -> None:
    """Find skills for a prompt or some keywords. Never prints a body."""
    hits = library.search(" ".join(query), top, include_archived, explain)
    if as_json:
        write_json(hits)
    elif hits:
        say(*_table(hits))
    else:
        warn("no skill matches")


def _table(hits: list[Json]) -> Iterator[str]:
    width = min(64, max(len(handle(hit)) for hit in hits))
    for hit in hits:
        name, description = shorten(handle(hit), 200), shorten(hit["description"], 160)
        yield f"{name:{width}}  {hit['score']:8.3g}  {hit['state']:10}  {description}"
        if "explain" in hit:
            yield "    " + "  ".join(f"{name} {part:.2f}" for name, part in hit["explain"].items())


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
    about, data = library.fetch(skill, revision, include_archived, context)
    if as_json:
        write_json(about | {"content": data.decode()})
    elif sys.stdout.isatty():
        say(*data.decode().expandtabs().splitlines())
    else:
        write(data)


@click.command()
@click.argument("skill", metavar="ID")
@json_option
@with_library
def use(library: Library, skill: str, as_json: bool) -> None:
    """Record that a skill was of use."""
    name = library.use(skill)
    if as_json:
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
        write_json(numbers)
        return
    states = ", ".join(f"{number:,} {state}" for state, number in numbers["states"].items() if number)
    say(count(numbers["skills"], "skill") + f": {states}" * bool(states))
    say("Events: " + ", ".join(f"{number:,} {kind}" for kind, number in numbers["events"].items()))
    say(*("  {time}  {event:11} {skill_id}".format(**event).rstrip() for event in numbers["recent"]))


@click.command()
@click.option(
    "--min-searches", type=click.IntRange(0), default=MIN_SEARCHES, metavar="N", help="The fewest suggestions [5]."
)
@json_option
@with_library
def graveyard(library: Library, min_searches: int, as_json: bool) -> None:
    """List skills that are often suggested and almost never fetched."""
    skills = library.graveyard(min_searches)
    if as_json:
        write_json(skills)
    else:
        say(*("{skill_id}  suggested {suggested:,}, fetched {fetched:,}".format(**each) for each in skills))
        say(*["The graveyard is empty."] * (not skills))
