"""Where a run takes place: the plan with its folders, and git's record of the shared tree."""

from guard.config.model import SCRATCH
from guard.plans.running.calls import strays
from guard.plans.running.folder import RunFolder
from guard.plans.running.project import Project
from guard.plans.running.rights import Rights
from guard.repo.runs.merging import is_undone
from guard.repo.runs.store import Store
from guard.repo.runs.tracker import Tracker
from guard.repo.runs.worktrees import Worktrees


class Site:
    """Only for the holder of the folder's lock."""

    def __init__(self, project: Project, folder: RunFolder) -> None:
        self.plan = project.plan
        self.folder = folder
        self.rights = Rights(project.plan, project.config)
        self.variable = f"GUARD_RUN_{folder.tag.upper()}"  # in every process of a run in this folder
        strays.stop(self.variable + "=")  # what a killed run has left, if its keepers were killed too
        self.store = Store(folder.state, project.repo, {self.variable: "git"}, SCRATCH)
        self.worktrees = Worktrees(self.store, folder.worktrees, folder.tag)
        self.shared = Tracker(self.store, self.store.repo, project.root, "_shared", project.config.scratch_root)
        self.shared.start_from_users_index()
        self.first_head = self.store.head()
        self.users_first_state = self.store.users_state()

    def save_patch(self, path: str, before: str, after: str, edits: list[str]) -> str | None:
        """The path again, unless the patch would be empty."""
        patch = self.store.patch(before, after, set(edits))
        if not patch:
            return None
        self.folder.write(path, patch)
        return path

    def is_undone(self, path: str) -> bool:
        """Whether the shared tree is as it was before this patch."""
        patch = self.folder.read(path)
        return patch is not None and is_undone(self.shared, patch)
