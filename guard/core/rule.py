"""Rules, and the problems that name them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Generic, NamedTuple, TypeVar

from guard.core.edits import Edit
from guard.core.text import nearest

ERROR = "error"
WARNING = "warning"
OFF = "off"

Subject = TypeVar("Subject")


class Rule:
    """What `guard explain` and the rule reference are made from. The first line of `text` is a summary."""

    def __init__(
        self,
        rule_id: str,
        severity: str,
        text: str,
        *,
        fixable: bool = False,
        strict_only: bool = False,
        mandatory: bool = False,
        on_folders: bool = False,
        advisory: bool = False,
    ) -> None:
        self.id = rule_id
        self.severity = severity
        self.text = text
        self.fixable = fixable
        self.strict_only = strict_only
        self.mandatory = mandatory  # neither the config nor a comment can lower it
        self.on_folders = on_folders  # so that a config pattern which ends in `/` matches its findings
        self.advisory = advisory  # about old content, so --strict does not fail on it


# Lists every rule by its id. It is called late, since that loads every guard.
KnownRules = Callable[[], Mapping[str, Rule]]


class Problem(NamedTuple):
    """A fault as a reader or a rule found it. One that looks at a single file may leave the path to `apply`."""

    rule: Rule
    message: str
    hint: str
    line: int | None = None
    column: int | None = None
    edits: tuple[Edit, ...] = ()
    path: str = ""
    severity: str | None = None  # where the place or the team's clients decide it, and not the rule alone
    harm: Mapping[str, str] | None = None  # what each agent client does with a file that has this fault


class Check(Rule, Generic[Subject]):
    """A rule together with the pure generator that looks for its problems."""

    def __init__(self, rule_id: str, severity: str, find: Callable[[Subject], Iterable[Problem]], **traits: bool):
        super().__init__(rule_id, severity, find.__doc__ or rule_id, **traits)
        self.find = find


def rule(
    rule_id: str, severity: str, **traits: bool
) -> Callable[[Callable[[Subject], Iterable[Problem]]], Check[Subject]]:
    """Makes a rule of a generator, whose docstring is the rule's text. The traits are those of `Rule`."""
    return lambda find: Check(rule_id, severity, find, **traits)


def apply(checks: Iterable[Check[Subject]], subject: Subject, path: str = "") -> Iterator[Problem]:
    """The problems of one subject. Those that name no path get this one."""
    for check in checks:
        yield from located(check.find(subject), path)


def located(problems: Iterable[Problem], path: str) -> Iterator[Problem]:
    for problem in problems:
        if problem.path:
            yield problem
        else:
            yield problem._replace(path=path)


def advice_for_unknown(rule_id: str, known: Iterable[str]) -> str:
    return f"Did you mean `{nearest(rule_id, known, 0)}`? `guard explain` lists them."
