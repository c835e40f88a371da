"""Rules about the lock, and how their problems are worded."""

from collections.abc import Iterator, Sequence

from guard.config.model import LOCK_FILE
from guard.core.rule import ERROR, WARNING, Problem, Rule
from guard.core.text import shell_word, shorten, some
from guard.drift.compare import ADDED, AUTO_INVOCATION, KINDS, REMOVED, RENAMED, Delta, Drift
from guard.drift.files import inside
from guard.drift.locking.pins import shown
from guard.drift.locking.reading import DamagedError, NewerError
from guard.drift.records import COMMAND, SCRIPT

_RELOCK = f"If that is meant, run `guard skills lock` and commit {LOCK_FILE}."
_WIDTH = 200  # of one power in a message

lock_drift = Rule(
    "drift-lock",
    ERROR,
    """A skill differs from `guard.lock`.

    The lock lists what each skill can do or run: its tools, hooks, commands and scripts. Of a pinned skill it holds
    every byte. The commit hook brings it up to date, so in CI this means that a skill was changed without the hooks.
    """,
    on_folders=True,
)
lock_damaged = Rule(
    "drift-lock-damaged",
    ERROR,
    """`guard.lock` has conflict markers, or cannot be read for another reason.

    `guard skills lock` writes it anew from the skills' files, and keeps the pins of both sides.
    """,
)
lock_newer = Rule(
    "drift-lock-newer",
    ERROR,
    """`guard.lock` was written by a newer guard.

    This guard can neither check it nor rewrite it.
    """,
)
lock_removed = Rule(
    "drift-lock-removed",
    WARNING,
    """A change deletes `guard.lock`, or takes a pin out of it.

    Later changes to the skills then pass unseen, so review this as you would a change to the config.
    """,
)
auto_invocation = Rule(
    "drift-auto-invocation",
    WARNING,
    """A change takes `disable-model-invocation` from a skill that `guard.lock` does not list yet.

    The model may now use the skill unasked. For a skill that the lock lists, this is the error `drift-lock`.
    """,
    on_folders=True,
)
RULES = (lock_drift, lock_damaged, lock_newer, lock_removed, auto_invocation)


def damaged(error: DamagedError) -> Problem:
    hint = f"Run `guard skills lock` and commit {LOCK_FILE}."
    problem = Problem(lock_damaged, f"the lock cannot be read: {error.cause}", hint, path=LOCK_FILE)
    if error.line:
        return problem._replace(line=error.line, column=1)
    return problem


def newer(error: NewerError) -> Problem:
    message = f"the lock has format version {error.version}, which is newer than this guard"
    return Problem(lock_newer, message, "Upgrade guard.", path=LOCK_FILE)


def deleted() -> Problem:
    message = "this change deletes the lock, so that skills can gain tools and scripts unseen"
    return Problem(lock_removed, message, "If that is not meant, restore the file.", path=LOCK_FILE)


def unpinned(pins: set[str]) -> Problem:
    message = f"this change unpins {shown(pins)}, so that only the powers of those skills stay locked"
    options = " ".join(f"--pin {shell_word(pin or '.')}" for pin in sorted(pins))
    return Problem(lock_removed, message, f"If that is not meant, run `guard skills lock {options}`.", path=LOCK_FILE)


def no_longer_manual(folder: str) -> Problem:
    message = "this skill gains auto-invocation (the model may invoke it unasked)"
    hint = "If that is not meant, put `disable-model-invocation: true` back."
    return Problem(auto_invocation, message, hint, path=folder or ".")


def drifted(drift: Drift, is_pinned: bool) -> Problem:
    return Problem(lock_drift, _message(drift, is_pinned), _RELOCK, path=drift.path)


def _message(drift: Drift, is_pinned: bool) -> str:
    if drift.kind == REMOVED:
        return f"this skill is gone, but still in {LOCK_FILE}"
    told = list(in_words(drift))
    if is_pinned and drift.changes:
        told.append(f"is pinned, and changes its {', '.join(drift.changes)}")
    if drift.kind == RENAMED:
        told.insert(0, f"has moved from {drift.origin or '.'}")
    if drift.kind == ADDED and is_pinned:
        told.insert(0, "is new under a pinned path")
    if not told:
        return f"this skill differs from {LOCK_FILE}"
    return f"compared with {LOCK_FILE}, this skill {'; '.join(told)}"


def in_words(drift: Drift) -> Iterator[str]:
    """Clauses such as "gains the tool `Bash`"."""
    by_verb = {
        "gains": [gain for gain in drift.gains if not gain.is_edit],
        "changes": [gain for gain in drift.gains if gain.is_edit],
        "loses": list(drift.losses),
    }
    for verb, deltas in by_verb.items():
        if deltas:
            yield f"{verb} {' and '.join(_by_kind(drift.folder, deltas))}"


def _by_kind(folder: str, deltas: Sequence[Delta]) -> Iterator[str]:
    for kind in KINDS:
        values = [delta.value for delta in deltas if delta.kind == kind]
        if not values:
            continue
        if kind == AUTO_INVOCATION:
            yield f"{kind} ({values[0]})"
            continue
        if kind == SCRIPT:
            values = [inside(folder, value) for value in values]
        noun = kind
        if len(values) > 1:
            noun += "s"
        phrase = f"the {noun} " + some([f"`{shorten(value, _WIDTH)}`" for value in values], 10)
        if kind == COMMAND:
            phrase += " (run on loading)"
        yield phrase
