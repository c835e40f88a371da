"""Which part of a snapshot one run answers for."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from guard.core.paths import base_name, parents
from guard.repo.changes import Changes, undone
from guard.repo.listing import LINK, Entry
from guard.repo.snapshots.snapshot import Snapshot

if TYPE_CHECKING:
    from guard.repo.history.commits import History


class Scope:
    """Everything, unless there are `named` paths or `changes`. A range or push also has a `history`."""

    def __init__(
        self,
        snapshot: Snapshot,
        named: list[str] | None = None,
        changes: Changes | None = None,
        history: "History | None" = None,
        unedited: Snapshot | None = None,
    ) -> None:
        self.snapshot = snapshot
        self.changes = changes
        self.history = history
        self.unedited = unedited  # git's index, if the named paths are being edited
        self.named = named
        if named and "" in named:  # the root
            self.named = None
        self.is_whole = self.named is None and changes is None

    @classmethod
    def of_history(cls, history: "History") -> "Scope":
        return cls(history.snapshot(), changes=history.changes(), history=history)

    @cached_property
    def earlier(self) -> Snapshot:
        """The snapshot before the changes."""
        return self.snapshot.patched(undone(self.changes or {}))

    @cached_property
    def _touched(self) -> dict[str, Entry]:
        if self.changes is not None:
            return {path: change.entry for path, change in self.changes.items() if not change.is_deletion}
        if self.named is None:
            return {entry.path: entry for entry in self.snapshot.under("")}
        named = [entry for path in self.named for entry in self.snapshot.under(path)]
        # What a link among them leads to is meant too, as with a client's folder of links to skills.
        targets = {self.snapshot.resolve(entry.path) for entry in named if entry.mode == LINK}
        linked = [entry for target in targets if target for entry in self.snapshot.under(target)]
        return {entry.path: entry for entry in named + linked}

    @property
    def entries(self) -> list[Entry]:
        return list(self._touched.values())

    @cached_property
    def deleted(self) -> set[str]:
        return {path for path, change in (self.changes or {}).items() if change.is_deletion}

    @cached_property
    def gone(self) -> set[str]:
        """The deleted paths and the changed links: all through which a path may have led before the change."""
        changes = (self.changes or {}).values()
        return self.deleted | {change.path for change in changes if change.before and change.mode == LINK}

    @cached_property
    def emptied(self) -> set[str]:
        """The folders that have gone with their files."""
        above = {folder for path in self.gone for folder in parents(path)}
        return {folder for folder in above if not self.snapshot.is_folder(folder)}

    @cached_property
    def telling_names(self) -> set[str]:
        """Each path that led to something which has gone has one of these as a segment."""
        links = (link.path for link in self.snapshot.links)
        return set(map(base_name, self.gone.union(self.emptied, links)))

    def before(self, path: str) -> Sequence[Entry]:
        """What a path was before the change or the edit. For a plain check there is no before."""
        if self.unedited:
            return list(filter(None, [self.unedited.get(path)]))
        if self.changes and path in self.changes:
            return self.changes[path].before
        return ()

    def touches(self, path: str) -> bool:
        return self.is_whole or path in self._touched or path in self.deleted

    def touches_target(self, link: Entry) -> bool:
        return self.touches(self.snapshot.resolve(link.path) or "")

    def ending(self, *suffixes: str) -> list[Entry]:
        """The entries in scope whose paths end so, in any letter case."""
        if self.is_whole:
            return self.snapshot.ending(*suffixes)
        return [entry for path, entry in self._touched.items() if path.lower().endswith(suffixes)]

    def containing(self, *texts: str) -> list[Entry]:
        """The entries in scope whose paths may hold one of these lower-case texts, in any letter case."""
        if self.is_whole:
            return self.snapshot.containing(*texts)
        return [entry for path, entry in self._touched.items() if any(text in path.lower() for text in texts)]
