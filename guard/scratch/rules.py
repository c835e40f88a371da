"""Rules about scratch. The errors cannot be lowered or silenced."""

from guard.core.rule import ERROR, WARNING, Rule

STAGED = Rule(
    "scratch-staged",
    ERROR,
    """A commit or merge adds or changes scratch.

    A path is scratch if any of its segments is `.frugal-fable`, or one of `scratch.roots`, in any letter case.
    Removing scratch always passes.
    """,
    mandatory=True,
)

COMMITTED = Rule(
    "scratch-committed",
    ERROR,
    """A commit in a range or a push adds or changes scratch.

    Deleting the file in a later commit is not enough, since anyone can read it from history. The commit itself has
    to be rewritten.
    """,
    mandatory=True,
)

TRACKED = Rule(
    "scratch-tracked",
    ERROR,
    """Git tracks a scratch file.

    An ignore line has no effect on a file that is already tracked. `guard scratch audit` shows what history holds.
    """,
    mandatory=True,
)

LEFTOVER = Rule(
    "scratch-leftover",
    WARNING,
    """A commit leaves alone scratch that an earlier one added.

    This never blocks, even with `--strict`. A check of the whole repository reports it as `scratch-tracked`.
    """,
    advisory=True,
)

NOT_IGNORED = Rule(
    "scratch-not-ignored",
    WARNING,
    """A scratch file is neither tracked nor ignored.

    The next `git add -A` would stage it.
    """,
)

LINK = Rule(
    "scratch-link",
    WARNING,
    """A symbolic link points into scratch.

    It dangles in every other clone.
    """,
)

CITATION = Rule(
    "scratch-citation",
    WARNING,
    """A newly staged line cites a scratch file that exists here.

    No other reader can open it. Plans and ignore files are exempt.
    """,
)

RULES = (STAGED, COMMITTED, TRACKED, LEFTOVER, NOT_IGNORED, LINK, CITATION)
