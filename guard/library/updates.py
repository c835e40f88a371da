"""What indexing answers with. Paths are as in `records`."""

from typing import Any, NamedTuple


class Skill(NamedTuple):
    skill_id: str
    state: str
    path: str
    problem: str  # why it is not searchable, if it is not


class Update(NamedTuple):
    """What indexing did, and what the index then holds."""

    added: list[Skill]
    changed: list[Skill]
    removed: list[Skill]
    broken: list[Skill]
    total: int

    def to_json(self) -> dict[str, Any]:
        return {
            "version": 1,
            "skills": self.total,
            "added": [skill.path for skill in self.added],
            "changed": [skill.path for skill in self.changed],
            "removed": [skill.path for skill in self.removed],
            "broken": [{"path": skill.path, "problem": skill.problem} for skill in self.broken],
        }
