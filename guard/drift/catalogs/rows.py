"""The rows that belong in a catalog."""

import posixpath
from collections.abc import Iterable, Iterator
from functools import cached_property
from urllib.parse import quote

from guard.core.paths import SortedPaths, folder_of, is_within, join, parents
from guard.core.text import one_line
from guard.drift import markdown
from guard.drift.blurbs import blurbs
from guard.drift.catalogs.table import Catalog
from guard.drift.mirrors.copies import group_of_each_root
from guard.skills.examiner import Examiner
from guard.skills.find import SKILL_FILE, Skills


class Rows:
    """For the skills of one snapshot. A catalog of one folder costs only as much as the skills in it."""

    def __init__(self, skills: Skills, examiner: Examiner) -> None:
        self.skills = skills
        self._examiner = examiner
        self._mirrors = group_of_each_root(skills)

    @cached_property
    def _folders(self) -> SortedPaths:
        return SortedPaths(self.skills.all)

    def of(self, catalog: Catalog, folders: Iterable[str] | None) -> dict[str, str]:
        """What the catalog should say of these folders or, for None, of all. In the order of the table."""
        if folders is None:
            entries = {folder: self.skills.all[folder] for folder in self._folders.within(catalog.folder)}
        else:
            entries = self.skills.among(folder for folder in folders if is_within(folder, catalog.folder))
        chosen = {folder: entry for folder, entry in entries.items() if not self._is_a_later_copy(catalog, folder)}
        found = blurbs(self.skills, self._examiner, chosen)
        rows = {}
        for folder in sorted(found, key=lambda folder: (found[folder].name.lower(), folder)):
            name, description = map(markdown.text, found[folder])
            rows[folder] = one_line(f"| [{name}]({_address(catalog, folder)}) | {description} |")
        return rows

    def _is_a_later_copy(self, catalog: Catalog, folder: str) -> bool:
        """Of declared mirrors, only the first that the catalog covers is listed."""
        for copies in self.copies_of(folder):
            earlier = copies[: copies.index(folder)]
            if any(is_within(copy, catalog.folder) and self.skills.at(copy) for copy in earlier):
                return True
        return False

    def copies_of(self, folder: str) -> Iterator[list[str]]:
        """For each declared set of mirrors that holds the skill, where its copies belong. Itself is among them."""
        for root in (folder, *parents(folder)):
            if root in self._mirrors:
                yield [each + folder.removeprefix(root) for each in self._mirrors[root]]


def _address(catalog: Catalog, folder: str) -> str:
    path = join(folder, SKILL_FILE)
    if folder_of(catalog.file):
        path = posixpath.relpath("/" + path, "/" + folder_of(catalog.file))
    return quote(path, errors="surrogateescape")
