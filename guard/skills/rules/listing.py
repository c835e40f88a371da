"""The rule about how much Claude Code can list."""

from collections.abc import Iterator

from guard.core.rule import WARNING, Problem, Rule
from guard.core.text import count

BUDGET = 8000

LISTING_BUDGET = Rule(
    "skill-listing-budget",
    WARNING,
    """The descriptions in `.claude/skills`, or in the `skills` of one plugin, pass 8,000 characters.

    That is all the room that Claude Code gives its list of skills in a context of 200,000 tokens. Past it, skills are
    listed by name alone, and the model no longer knows when to use them. `when_to_use` counts too, and a skill with
    `disable-model-invocation: true` does not. A change is told only when it crosses the line.

    The cure for a large library is to keep it outside the client's folder, and let the agent search it through guard's
    `skill-search` skill.
    """,
    on_folders=True,
)


def check_listing(home: str, lengths: list[int], length_before: int) -> Iterator[Problem]:
    total = sum(lengths)
    if length_before <= BUDGET < total:
        listed = count(len(list(filter(None, lengths))), "skill")
        message = (
            f"the descriptions of {listed} here have {total:,} characters; past {BUDGET:,}, Claude Code lists some "
            "skills without theirs"
        )
        hint = (
            "Shorten them, or move rarely used skills out of this folder and let agents find them with guard's "
            "`skill-search` skill, which `guard init --agents` sets up."
        )
        yield Problem(LISTING_BUDGET, message, hint, path=home)
