"""Rules about the form of a plan. Reading it finds these faults; each rule here explains one kind."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from guard.findings import ERROR, WARNING, Problem
from guard.rule import rule

if TYPE_CHECKING:
    from guard.plans.model import Plan


@rule("plan-limit", ERROR)
def limit(plan: "Plan") -> Iterable[Problem]:
    """A plan is past one of guard's limits.

    The limits are 16 MiB, 100 levels of nesting, and a million YAML nodes once aliases are expanded.
    """
    return plan.faults[limit.id]


@rule("plan-yaml", ERROR)
def invalid_yaml(plan: "Plan") -> Iterable[Problem]:
    """A plan is not one UTF-8 YAML document with standard tags.

    Anchors, merge keys, comments, a byte-order mark and CRLF line ends are all fine.
    """
    return plan.faults[invalid_yaml.id]


@rule("plan-duplicate-key", ERROR)
def duplicate_key(plan: "Plan") -> Iterable[Problem]:
    """A key is given twice.

    Some parsers take the last value and some refuse the file, so a reviewer may read a value that does not run.
    """
    return plan.faults[duplicate_key.id]


@rule("plan-spelling", ERROR, "fixable")
def spelling(plan: "Plan") -> Iterable[Problem]:
    """YAML 1.1 and 1.2 read a value differently.

    Such values are `yes`, `off`, `010`, `1e3`, `1_000`, `1:30` and dates. Values under `x-` keys are free.

    Bad:

        id: no

    Good:

        id: "no"
    """
    return plan.faults[spelling.id]


@rule("plan-shape", ERROR, "fixable")
def shape(plan: "Plan") -> Iterable[Problem]:
    """A plan has no list of tasks, or an optional field has the wrong type.

    Bad:

        owns: src/auth/

    Good:

        owns: [src/auth/]
    """
    return plan.faults[shape.id]


@rule("plan-id", ERROR, "fixable")
def task_id(plan: "Plan") -> Iterable[Problem]:
    """A task's id is absent or malformed.

    An id is text that wholly matches `[a-z0-9][a-z0-9-]{0,63}`.
    """
    return plan.faults[task_id.id]


@rule("plan-tier", ERROR, "fixable")
def tier(plan: "Plan") -> Iterable[Problem]:
    """A task's tier is absent or unknown.

    `economy` is for read-only inventory, `construction` for a bounded patch with clear acceptance, and `judgment`
    for security, architecture and hard refactors. A model's name is no tier, and `--fix` mends only the spelling.
    """
    return plan.faults[tier.id]


@rule("plan-number", ERROR, "fixable")
def number(plan: "Plan") -> Iterable[Problem]:
    """A bound or an option is absent or out of range.

    `upperBound`, `capTokens`, `maxCalls` and `maxConcurrency` are integers from 1 to 2^53 - 1. `reserveTokens` is an
    integer from 0, below `capTokens`.
    """
    return plan.faults[number.id]


@rule("plan-scratch-path", ERROR)
def scratch_path(plan: "Plan") -> Iterable[Problem]:
    """A task's scratch path is absent or unsafe.

    Bad:

        scratch: .frugal-fable/../notes.md

    Good:

        scratch: .frugal-fable/auth-refactor/patch-login.md
    """
    return plan.faults[scratch_path.id]


@rule("plan-gate", ERROR, "fixable")
def gate(plan: "Plan") -> Iterable[Problem]:
    """`highStakes` or `requiresVerification` is absent, or not a real boolean.

    A gate is a decision, so it has no default and `--fix` never adds one.

    Bad:

        highStakes: "false"

    Good:

        highStakes: false
    """
    return plan.faults[gate.id]


@rule("plan-key-typo", ERROR, "fixable")
def key_typo(plan: "Plan") -> Iterable[Problem]:
    """A key is a near miss of a known one.

    A task with `dependOn` would start without waiting. `--fix` mends keys that differ only in case or separators.
    """
    return plan.faults[key_typo.id]


@rule("plan-unknown-key", WARNING)
def unknown_key(plan: "Plan") -> Iterable[Problem]:
    """A key means nothing to guard.

    Keys that start with `x-` are free for your own use.
    """
    return plan.faults[unknown_key.id]


@rule("plan-owns-path", ERROR)
def owns_path(plan: "Plan") -> Iterable[Problem]:
    """An entry of `owns` leaves the repository or enters `.git`.

    Entries are judged by segment: no `..`, root, `~`, drive or backslash, and no link that leads out.
    """
    return plan.faults[owns_path.id]


RULES = (
    limit, invalid_yaml, duplicate_key, spelling, shape, task_id, tier, number, scratch_path, gate, key_typo,
    unknown_key, owns_path,
)  # fmt: skip
