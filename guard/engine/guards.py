"""The table of guards. A new kind of checked file is a new folder, and a new row here."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from importlib import import_module
from typing import NamedTuple, Protocol

from guard.config.context import Checked, Context
from guard.config.model import LOCK_FILE
from guard.core.rule import Rule
from guard.drift import find as drift
from guard.plans import find as plans
from guard.plugins import find as plugins
from guard.repo.git import Repo
from guard.scratch import find as scratch
from guard.skills import find as skills


class Checker(Protocol):
    """The module that does a guard's work."""

    RULES: Sequence[Rule]

    def check(self, context: Context) -> Checked: ...


class Guard(NamedTuple):
    """Importing a parser takes a large share of a hook's time, so `module` is loaded only if `concerns` says so."""

    name: str  # as --only takes it
    concerns: Callable[[Context], bool]
    module: str
    reads: tuple[str, ...] = ()  # parts of the paths that it reads, for a partial clone to fetch beforehand
    is_counted: bool = False  # whether a report says how many were checked, under this name

    def load(self) -> Checker:
        return import_module(self.module)


GUARDS = (
    Guard("skills", skills.concerns, "guard.skills.check_skills", reads=("skill.md", "/openai.yaml"), is_counted=True),
    Guard("skills", drift.concerns_lock, "guard.drift.locking.check_lock", reads=(LOCK_FILE,)),
    Guard("skills", drift.concerns_mirrors, "guard.drift.mirrors.check_mirrors"),
    Guard("skills", drift.concerns_catalogs, "guard.drift.catalogs.check_catalogs", reads=("readme.md",)),
    Guard("scratch", scratch.concerns, "guard.scratch.check_scratch"),
    Guard("plans", plans.concerns, "guard.plans.check_plans", reads=(".yaml", ".yml"), is_counted=True),
    Guard(
        "plugins",
        plugins.concerns,
        "guard.plugins.check_plugins",
        reads=("-plugin/", "hooks.json", "agents/", "commands/"),
        is_counted=True,
    ),
)
NAMES = tuple(dict.fromkeys(guard.name for guard in GUARDS))
# What can be imported while git works, since it is sure to be needed.
FOR_A_SKILL = ("guard.skills.check_skills",)
FOR_AN_EDITED_SKILL = (*FOR_A_SKILL, "yaml", "guard.skills.examine")


def nothing_checked() -> dict[str, int]:
    return {guard.name: 0 for guard in GUARDS if guard.is_counted}


@cache
def all_rules() -> dict[str, Rule]:
    """Every rule by its id. This loads every guard."""
    return {rule.id: rule for guard in GUARDS for rule in guard.load().RULES}


def for_the_whole(repo: Repo) -> Iterator[str]:
    """What a whole check is likely to import, the likeliest first."""
    yield from (*FOR_A_SKILL, "guard.drift.mirrors.check_mirrors", "guard.scratch.check_scratch")
    yield from ("hashlib", "guard.core.children", "guard.plugins.check_plugins")
    if not os.path.exists(repo.cache_file(skills.FACTS)):
        yield from (*FOR_AN_EDITED_SKILL, "guard.plans.check_plans")
