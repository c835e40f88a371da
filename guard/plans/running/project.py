"""A plan that has passed its check, and where it applies."""

from typing import NamedTuple

from guard.config.model import Config
from guard.plans.model import Plan
from guard.repo.git import Repo


class Project(NamedTuple):
    plan: Plan
    config: Config
    root: str
    repo: Repo | None  # None outside git
