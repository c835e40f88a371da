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

    No other reader can open it. Plans and ignore files are exempt, as are files larger than 4 MiB.
    """,
)

COPY = Rule(
    "scratch-copy",
    WARNING,
    """A newly staged file has the very bytes of a scratch file.

    Committing it publishes that scratch under another name. Files with next to nothing in them are exempt, as is
    content that the last commit already has.
    """,
)

PERSONAL = Rule(
    "scratch-personal",
    WARNING,
    """A commit adds or changes a file that an agent keeps for one person.

    These are `.claude/settings.local.json`, `CLAUDE.local.md` and anything in `.claude/worktrees/`, in any folder.
    They hold one person's permissions, notes and unfinished work.
    """,
)

RULES = (STAGED, COMMITTED, TRACKED, LEFTOVER, NOT_IGNORED, LINK, CITATION, COPY, PERSONAL)
