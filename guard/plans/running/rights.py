"""Which paths each task may edit."""

import posixpath

from guard.config.model import NAME as CONFIG_FILE
from guard.config.model import Config
from guard.plans.model import Plan, Task
from guard.plans.ownership.owners import Owners


class Rights:
    def __init__(self, plan: Plan, config: Config) -> None:
        self.rule_files = (plan.path, CONFIG_FILE)  # they say what a task may do, so no task may edit them
        self.evidence = {task.scratch: task for task in plan.tasks}
        self.run_folders = set(map(posixpath.dirname, self.evidence))
        self._config = config
        self._owners = Owners((task.index, entry.pattern) for task in plan.tasks for entry in task.owns)
        self.roamers = [str(task.id) for task in plan.tasks if _roams(task)]

    def is_off_limits(self, path: str) -> bool:
        """In any letter case, since the file system may not tell them apart."""
        if self._config.scratch_root(path):
            return True
        return any(path.casefold() == file.casefold() for file in self.rule_files)

    def allow(self, task: Task, path: str) -> bool:
        if self.is_off_limits(path):
            return False
        owners = self._owners.covering(path)
        if owners:
            return task.index in owners
        return _roams(task)

    def allow_anyone(self, path: str) -> bool:
        if self.is_off_limits(path):
            return False
        return bool(self.roamers) or self.is_owned(path)

    def is_owned(self, path: str) -> bool:
        return bool(self._owners.covering(path))


def _roams(task: Task) -> bool:
    """Whether it may edit what no task owns."""
    return not task.owns and not task.is_read_only
