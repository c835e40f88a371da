"""A rule is a record with a pure generator. Its docstring is its documentation."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, TypeVar

from guard.findings import Problem

Subject = TypeVar("Subject")


class Rule(Generic[Subject]):
    def __init__(self, rule_id: str, severity: str, check: Callable[[Subject], Iterable[Problem]], traits: str) -> None:
        self.id, self.severity, self.check = rule_id, severity, check
        self.fixable = "fixable" in traits
        self.strict_only = "strict-only" in traits
        self.mandatory = "mandatory" in traits  # neither the config nor a comment can lower it
        self.on_folders = "on-folders" in traits  # so that a config pattern which ends in `/` matches its findings
        self.advisory = "advisory" in traits  # about old content, so --strict does not fail on it

    @property
    def explanation(self) -> str:
        import inspect

        return inspect.getdoc(self.check) or self.id

    @property
    def summary(self) -> str:
        return self.explanation.partition("\n")[0]


Raised = tuple[Rule[Any], Problem]


def rule(
    rule_id: str, severity: str, traits: str = ""
) -> Callable[[Callable[[Subject], Iterable[Problem]]], Rule[Subject]]:
    return lambda check: Rule(rule_id, severity, check, traits)


def apply(rules: Iterable[Rule[Subject]], subject: Subject, path: str = "") -> Iterator[Raised]:
    for each in rules:
        for problem in each.check(subject):
            yield each, problem if problem.path else problem._replace(path=path)
