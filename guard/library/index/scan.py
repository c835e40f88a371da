"""Comparing the skills on disk with the index. Nothing is written here."""

import hashlib
import os
import time
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from guard.config.loader import Loader
from guard.config.model import Config
from guard.core.console import warn, with_progress
from guard.core.errors import UsageError, reason
from guard.core.files import file_inside, read_limited
from guard.core.text import one_line, well_formed
from guard.library.index.home import Home
from guard.library.index.store import Row, Searchable, Seen, Store
from guard.library.states import ARCHIVED, DEPRECATED, INDEXED, REGISTERED
from guard.repo.git import Repo
from guard.repo.listing import LINK, Entry
from guard.repo.snapshots.disk import Folder, OnDisk
from guard.repo.snapshots.snapshot import join
from guard.repo.snapshots.worktree import WorkTree, work_tree
from guard.skills.digests import digests
from guard.skills.find import MAX_SIZE, SKILL_FILE, Skills, base_name

# A file written this recently could be written again without its times changing.
_SETTLED_NS = 2_000_000_000


class Difference(NamedTuple):
    old: Row | None
    new: Row | None
    text: Searchable | None = None


def revision_of(data: bytes | None) -> str:
    return "" if data is None else hashlib.sha256(data).hexdigest()


def read_skill(home: Home, row: Row) -> bytes | None:
    """The SKILL.md as it is on disk now, unless a link would lead out of its repository or library."""
    path = file_inside(home.absolute(row.source), os.path.join(home.absolute(row.path), SKILL_FILE))
    try:
        return read_limited(path, MAX_SIZE) if path else None
    except OSError:
        return None


def signature(path: str) -> str | None:
    """What changes whenever the file does: "" if that cannot be told yet, and None if there is no file."""
    try:
        stat = os.stat(path)
    except OSError:
        return None
    settled = time.time_ns() - stat.st_ctime_ns > _SETTLED_NS
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} {stat.st_ino}" if settled else ""


def open_tree(home: Home, source: str) -> OnDisk:
    root = home.absolute(source)
    if home.repo and root == home.repo.root:
        return work_tree(home.repo)
    repo = os.path.exists(os.path.join(root, ".git")) and Repo.find(root, foreign=True)
    return WorkTree(repo) if repo else Folder(root, [""] if os.path.isdir(root) else [])


class Scan:
    """One source's skills, or with `folders` only those. Iterate for the differences."""

    def __init__(
        self, store: Store | None, source: str, tree: OnDisk, loader: Loader, folders: Iterable[str] | None = None
    ) -> None:
        self.store, self.source, self.tree, self.loader = store, source, tree, loader
        tree.skips_unreadable = True
        self.folders = None if folders is None else sorted(folders)
        self.stamp = ""  # stands for all of the source's files, where that is known

    @cached_property
    def skills(self) -> Skills:
        try:
            return Skills(self.tree, self.loader.load(self.tree))
        except UsageError as error:
            if not self.source:
                raise
            warn(f"ignoring the config of {self.tree.root}: {error}")  # one library must not stop the others
            return Skills(self.tree, Config())

    def __iter__(self) -> Iterator[Difference]:
        store, source = self.store, self.source
        paths = None if self.folders is None else [join(source, folder) for folder in self.folders]
        seen = store.seen(source, paths) if store else {}
        # Done before the tree is first used, since git is still listing it.
        start = len(source) + bool(source)
        stats = {path: signature(f"{self.tree.root}/{path[start:]}/{SKILL_FILE}") for path in seen}
        self.stamp = self._stamp() if paths is None else ""
        is_known = bool(store and self.stamp and self.stamp == store.stamp(source))
        if is_known and all(stat and stat == seen[path].stat for path, stat in stats.items()):
            return
        chosen = self.skills.among(self.folders)
        todo = []
        for folder, (_, files) in digests(self.skills, chosen).items():
            path, file = join(source, folder), f"{self.tree.root}/{chosen[folder].path}"
            stat = stats[path] if path in stats else signature(file)
            if stat is None and not os.path.islink(file):
                self.stamp = ""  # outside a sparse checkout; it can appear without the listing changing
            elif seen.pop(path, None) != (stat, files) or not stat:
                todo.append((chosen[folder], path, Seen(stat or "", files)))
        for path in seen:
            yield Difference(store.row(path) if store else None, None)
        for entry, path, now in with_progress(todo, "Reading skills"):
            yield self._examine(entry, path, now)

    def _stamp(self) -> str:
        if not isinstance(self.tree, WorkTree):
            return ""
        digest = hashlib.sha1(self.tree.index.listing.raw)
        for path, entry in self.tree.unstaged.items():
            if (stat := entry and signature(os.path.join(self.tree.root, path))) == "" or (entry and not entry.is_file):
                return ""
            digest.update(ascii((path, stat)).encode())
        return digest.hexdigest()

    def _read(self, entry: Entry) -> tuple[bytes | None, str]:
        """The bytes, or why there are none."""
        path: str | None = os.path.join(self.tree.root, entry.path)
        if path and (entry.mode == LINK or os.path.islink(path)):
            path = file_inside(self.tree.root, entry.path)
        try:
            return (read_limited(path, MAX_SIZE), "") if path else (None, "it links to no file of its library")
        except OSError as error:
            return None, reason(error)

    def _examine(self, entry: Entry, path: str, now: Seen) -> Difference:
        old = self.store.row(path) if self.store else None
        if old and old.source != self.source and len(old.source) < len(self.source):
            return Difference(old, old)  # it belongs to the wider of two sources that overlap
        data, trouble = self._read(entry)
        revision = revision_of(data)
        if old and old.revision == revision:
            return Difference(old, old._replace(source=self.source, stat=now.stat, files=now.files))
        from guard.library.index.terms import parts
        from guard.skills.reading.frontmatter import SkillFile

        file = SkillFile(data)
        folder = base_name(path) or os.path.basename(self.tree.root)
        name = file.name or well_formed(folder)
        description = one_line(file.text("description"))
        problem = trouble or file.unloadable or ""
        marked = (file.status or "").upper()
        state = REGISTERED if problem else marked if marked in (DEPRECATED, ARCHIVED) else INDEXED
        row = Row(
            path, self.source, now.stat, revision, now.files, name, state, problem, file.name or "",
            file.description_digest, file.granted_tools, description,
        )  # fmt: skip
        text = None if problem else Searchable(*parts(name, f"{description} {file.text('when_to_use')}", file.body))
        return Difference(old, row, text)
