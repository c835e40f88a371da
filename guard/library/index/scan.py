"""Comparing the skills on disk with the index. Nothing is written here."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from guard.config.model import Config
from guard.core.console import warn, with_progress
from guard.core.errors import UsageError, reason
from guard.core.files import file_inside, read_limited
from guard.core.paths import base_name, join
from guard.library.index.disk import UNSETTLED, is_telling, link_signature, revision_of, signature
from guard.library.index.home import ConfigLoader
from guard.library.index.store import Store
from guard.library.rows import Difference, Row, Seen
from guard.repo.listing import LINK, Entry
from guard.repo.snapshots.disk import OnDisk
from guard.repo.snapshots.worktree import WorkTree
from guard.skills.digests import digests
from guard.skills.find import MAX_SIZE, SKILL_FILE, Skills


class _Found(NamedTuple):
    """A skill that is on disk, before it is read."""

    path: str
    file: str  # its SKILL.md, or what that links to
    now: Seen

    def may_differ_from(self, seen: Seen | None) -> bool:
        return self.now != seen or not is_telling(self.now.stat)


class Scan:
    """One source's skills, or with `folders` only those. Iterate for the differences."""

    def __init__(
        self, store: Store | None, source: str, tree: OnDisk, loader: ConfigLoader, folders: Iterable[str] | None = None
    ) -> None:
        self.source = source
        self.tree = tree
        self.stamp = ""  # stands for all of the source's files, where that is known
        self._store = store
        self._is_first = not store or not store.sources()  # so no row needs looking up
        self._loader = loader
        self._folders = None if folders is None else sorted(folders)
        self._signature = cache(lambda file: signature(f"{tree.root}/{file}"))
        tree.skips_unreadable = True

    @cached_property
    def skills(self) -> Skills:
        try:
            return Skills(self.tree, self._loader.load(self.tree))
        except UsageError as error:
            if not self.source:
                raise
            warn(f"ignoring the config of {self.tree.root}: {error}")  # one library must not stop the others
            return Skills(self.tree, Config())

    def __iter__(self) -> Iterator[Difference]:
        seen = self._seen()
        stats = {path: self._signature(self._skill_file(path)) for path in seen}  # while git is still listing the tree
        if self._folders is None:
            self.stamp = self._stamp()
        if self._has_same_stamp() and all(stat and stat == seen[path].stat for path, stat in stats.items()):
            return
        present = self._present()
        for path in seen:
            if path not in present:
                yield Difference(self._row(path), None)
        suspects = [found for path, found in present.items() if found.may_differ_from(seen.get(path))]
        for suspect in with_progress(suspects, "Reading skills"):
            yield self._examine(suspect)

    def _seen(self) -> dict[str, Seen]:
        if not self._store:
            return {}
        if self._folders is None:
            return self._store.seen(self.source)
        return self._store.seen_at(self.source, [join(self.source, folder) for folder in self._folders])

    def _row(self, path: str) -> Row | None:
        if not self._store or self._is_first:
            return None
        return self._store.row(path)

    def _skill_file(self, path: str) -> str:
        return join(path.removeprefix(self.source).lstrip("/"), SKILL_FILE)

    def _stamp(self) -> str:
        if not isinstance(self.tree, WorkTree):
            return ""
        digest = hashlib.sha1(self.tree.index.listing.raw)
        for path, entry in self.tree.unstaged.items():
            stat = None
            if entry:
                stat = self._signature(path)
                if stat == UNSETTLED or not entry.is_file:
                    return ""
            digest.update(ascii((path, stat)).encode())
        return digest.hexdigest()

    def _has_same_stamp(self) -> bool:
        return bool(self._store and self.stamp and self.stamp == self._store.stamp(self.source))

    def _present(self) -> dict[str, _Found]:
        chosen = self.skills.among(self._folders)
        present = {}
        for folder, (_, files) in digests(self.skills, chosen).items():
            path = join(self.source, folder)
            file = self._file_behind(chosen[folder])
            stat = self._signature(file)
            if file != chosen[folder].path:
                stat = link_signature(file)
            if stat is None and not os.path.islink(os.path.join(self.tree.root, file)):
                self.stamp = ""  # outside a sparse checkout; it can appear without the listing changing
            else:
                present[path] = _Found(path, file, Seen(stat or UNSETTLED, files))
        return present

    def _file_behind(self, entry: Entry) -> str:
        """The system follows a real link. One that git wrote as text, as it does on Windows, is followed here."""
        if entry.mode != LINK or os.path.islink(os.path.join(self.tree.root, entry.path)):
            return entry.path
        return (self.tree.follow(entry) or entry).path

    def _read(self, file: str) -> tuple[bytes | None, str]:
        """The bytes, or why there are none."""
        path = os.path.join(self.tree.root, file)
        if os.path.islink(path):
            target = file_inside(self.tree.root, file)
            if not target:
                return None, "it links to no file of its library"
            path = target
        try:
            return read_limited(path, MAX_SIZE), ""
        except OSError as error:
            return None, reason(error)

    def _examine(self, found: _Found) -> Difference:
        path, file, now = found
        old = self._row(path)
        if old and len(old.source) < len(self.source):
            return Difference(old, old)  # it belongs to the wider of two sources that overlap
        data, trouble = self._read(file)
        revision = revision_of(data)
        if old and old.revision == revision:
            return Difference(old, old._replace(source=self.source, stat=now.stat, files=now.files))
        from guard.library.index.describe import describe  # the YAML parser, which an unchanged index does without

        folder_name = base_name(path) or os.path.basename(self.tree.root)
        bare = Row(path, self.source, now.stat, revision, now.files, name=folder_name, problem=trouble)
        return Difference(old, *describe(bare, data))
