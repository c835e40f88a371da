"""A snapshot as a client sees it once the plugin is installed: through its links."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from guard.core.paths import join
from guard.core.rule import WARNING, Problem
from guard.plugins import values
from guard.plugins.find import MAX_JSON_SIZE
from guard.plugins.values import JsonFile
from guard.repo.listing import LINK, SUBMODULE, Entry
from guard.repo.snapshots.snapshot import Snapshot


class Reached(NamedTuple):
    path: str  # as the client spells it
    file: Entry  # what that leads to


class Tree:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._json: dict[str, JsonFile | None] = {}

    def file(self, path: str) -> Entry | None:
        return self.snapshot.file_at(path)

    def is_folder(self, path: str) -> bool:
        real = self.snapshot.resolve(path)
        return real is not None and self.snapshot.is_folder(real)

    def is_out_of_sight(self, path: str) -> bool:
        """Whether the path leads into a submodule or out of the repository, where guard cannot tell what is there."""
        real = self.snapshot.resolve(path)
        return real is None or self.snapshot.in_submodule(real + "/")

    def is_missing(self, path: str) -> bool:
        return not (self.file(path) or self.is_folder(path) or self.is_out_of_sight(path))

    def unless_ignored(self, problem: Problem, path: str) -> Problem:
        """A path that git ignores may be built before the plugin is shipped, so its absence is only a warning."""
        real = self.snapshot.resolve(path) or path
        repo = self.snapshot.repo
        if self.snapshot.ignores(real + "/") or (repo and repo.ignored(real + "/")):
            hint = "Git ignores it, so an install from the repository lacks it. Commit it, unless a build supplies it."
            return problem._replace(hint=hint, severity=WARNING)
        return problem

    def below(self, path: str) -> Iterator[Reached]:
        """The files at or below a path. A folder that several links lead to is entered once."""
        todo = [path]
        entered = set()
        while todo:
            start = todo.pop()
            real = self.snapshot.resolve(start)
            if real is None or real in entered:
                continue
            entered.add(real)
            for entry in self.snapshot.under(real):
                spelt = join(start, entry.path.removeprefix(real).lstrip("/"))
                if entry.mode == LINK:
                    todo.append(spelt)
                elif entry.mode != SUBMODULE:
                    yield Reached(spelt, entry)

    @property
    def faults(self) -> list[Problem]:
        """Of the JSON files that have been asked for."""
        return [file.fault for file in self._json.values() if file and file.fault]

    def json(self, path: str) -> JsonFile | None:
        """None if there is no such file."""
        self.read_json([path])
        return self._json[path]

    def read_json(self, paths: Iterable[str]) -> None:
        """Many files at once, which a partial clone can then fetch in one go."""
        files = {path: self.file(path) for path in paths if path not in self._json}
        texts = dict(self.snapshot.read(filter(None, files.values()), MAX_JSON_SIZE))
        for path, file in files.items():
            if file:
                self._json[path] = values.parse(file.path, texts[file])
            elif self.snapshot.get(path) and self.is_missing(path):
                self._json[path] = values.unreadable(path, "this link leads nowhere", "Point it at the file.")
            else:
                self._json[path] = None
