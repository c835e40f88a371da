"""What the engine gives every guard, and what a guard gives back."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from guard.config.loader import Loader
from guard.config.model import Config
from guard.core.rule import Problem
from guard.repo.scope import Scope

Value = TypeVar("Value")


class Context:
    """One check: the scope that it answers for, and the config that applies there."""

    def __init__(self, scope: Scope, config: Config, loader: Loader, strict: bool = False) -> None:
        self.scope = scope
        self.snapshot = scope.snapshot
        self.config = config
        self.loader = loader  # for a config from before the change
        self.strict = strict
        # An editor gives a place for what follows from files outside the scope, and hands it on while those last.
        self.kept: dict[str, Any] | None = None
        self._shared: dict[Callable[[Context], Any], Any] = {}

    def shared(self, work_out: Callable[["Context"], Value]) -> Value:
        """`work_out(self)`, done once however many guards ask for it."""
        if work_out not in self._shared:
            self._shared[work_out] = work_out(self)
        value: Value = self._shared[work_out]
        return value


class Checked(NamedTuple):
    problems: list[Problem]
    number: int = 0  # of the skills, plans or the like that were checked
    others: int = 0  # files that were checked and belong to none of those, such as a project's own agents
