"""Rules about the form of a plan, whose problems are found while it is read."""

from guard.core.rule import ERROR, WARNING, Rule

LIMIT = Rule(
    "plan-limit",
    ERROR,
    """A plan is past one of guard's limits.

    The limits are 16 MiB, 100 levels of nesting, and a million YAML nodes or 64 MiB once aliases are expanded.
    """,
)

INVALID_YAML = Rule(
    "plan-yaml",
    ERROR,
    """A plan is not one UTF-8 YAML document with standard tags.

    Anchors, merge keys, comments, a byte-order mark and CRLF line ends are all fine.
    """,
)

DUPLICATE_KEY = Rule(
    "plan-duplicate-key",
    ERROR,
    """A key is given twice.

    Some parsers take the last value and some refuse the file, so a reviewer may read a value that does not run.
    """,
)

SPELLING = Rule(
    "plan-spelling",
    ERROR,
    """YAML 1.1 and 1.2 read a value differently.

    Such values are `yes`, `off`, `010`, `1e3`, `1_000`, `1:30` and dates. Values under `x-` keys are free.

    Bad:

        id: no

    Good:

        id: "no"
    """,
    fixable=True,
)

SHAPE = Rule(
    "plan-shape",
    ERROR,
    """A plan has no list of tasks, or an optional field has the wrong type.

    Bad:

        owns: src/auth/

    Good:

        owns: [src/auth/]
    """,
    fixable=True,
)

TASK_ID = Rule(
    "plan-id",
    ERROR,
    """A task's id is absent or malformed.

    An id is text that wholly matches `[a-z0-9][a-z0-9-]{0,63}`.
    """,
    fixable=True,
)

TIER = Rule(
    "plan-tier",
    ERROR,
    """A task's tier is absent or unknown.

    `economy` is for read-only inventory, `construction` for a bounded patch with clear acceptance, and `judgment`
    for security, architecture and hard refactors. A model's name is no tier, and `--fix` mends only the spelling.
    """,
    fixable=True,
)

NUMBER = Rule(
    "plan-number",
    ERROR,
    """A bound or an option is absent or out of range.

    `upperBound`, `capTokens`, `maxCalls` and `maxConcurrency` are integers from 1 to 2^53 - 1. `reserveTokens` is an
    integer from 0, below `capTokens`.
    """,
    fixable=True,
)

SCRATCH_PATH = Rule(
    "plan-scratch-path",
    ERROR,
    """A task's scratch path is absent or unsafe.

    Bad:

        scratch: .frugal-fable/../notes.md

    Good:

        scratch: .frugal-fable/auth-refactor/patch-login.md
    """,
)

GATE = Rule(
    "plan-gate",
    ERROR,
    """`highStakes` or `requiresVerification` is absent, or not a real boolean.

    A gate is a decision, so it has no default and `--fix` never adds one.

    Bad:

        highStakes: "false"

    Good:

        highStakes: false
    """,
    fixable=True,
)

KEY_TYPO = Rule(
    "plan-key-typo",
    ERROR,
    """A key is a near miss of a known one.

    A task with `dependOn` would start without waiting. `--fix` mends keys that differ only in case, or in the
    separators between their words.
    """,
    fixable=True,
)

UNKNOWN_KEY = Rule(
    "plan-unknown-key",
    WARNING,
    """A key means nothing to guard.

    Keys that start with `x-` are free for your own use.
    """,
)

OWNS_PATH = Rule(
    "plan-owns-path",
    ERROR,
    """An entry of `owns` leaves the repository, enters `.git`, or has braces or a `!`.

    Entries are judged by segment: no `..`, root, `~`, drive or backslash, and no link that leads out. Braces are not
    expanded and a leading `!` takes no path away, so both are refused unless a file or folder really has that name.

    Bad:

        owns: ["src/{api,jobs}/"]

    Good:

        owns: [src/api/, src/jobs/]
    """,
)

RULES = (
    LIMIT,
    INVALID_YAML,
    DUPLICATE_KEY,
    SPELLING,
    SHAPE,
    TASK_ID,
    TIER,
    NUMBER,
    SCRATCH_PATH,
    GATE,
    KEY_TYPO,
    UNKNOWN_KEY,
    OWNS_PATH,
)
