"""lefthook's config, merged as lefthook merges it. Asking lefthook would start a program from the repository."""

import glob
import os
from collections.abc import Iterator
from typing import Any

from guard.setup.editing.documents import Document, items, mapping
from guard.setup.site import Site

# The name of a clone's own config that lefthook tries last, so that guard's hides none of the user's.
FALLBACK = ".config/lefthook-local.toml"
FALLBACK_MARK = "# Written by guard, for a push from a branch that is older than its entry in lefthook's config.\n"

_EXTENSIONS = (".yml", ".yaml", ".json", ".jsonc", ".toml")
_NAMES = ("lefthook", ".lefthook", ".config/lefthook")


def main_file(site: Site) -> str | None:
    if os.environ.get("LEFTHOOK_CONFIG"):
        return site.first_of([os.environ["LEFTHOOK_CONFIG"]])
    return _first(site, "") or local_file(site)


def local_file(site: Site) -> str | None:
    return _first(site, "-local")


def _first(site: Site, suffix: str) -> str | None:
    return site.first_of([name + suffix + extension for extension in _EXTENSIONS for name in _NAMES])


def is_fallback(site: Site, path: str) -> bool:
    return site.read(path).startswith(FALLBACK_MARK)


class Merged:
    """`data` is the whole config, and `files` what each file has brought to it."""

    def __init__(self, site: Site, main: str, with_fallback: bool = True) -> None:
        self.site = site
        self.with_fallback = with_fallback
        self.data: dict[str, Any] = {}
        self.files: dict[str, dict[str, Any]] = {}
        self._add(main)
        for path in [*self._remotes(), local_file(site)]:
            if path:
                self._add(path)

    def _add(self, path: str) -> None:
        if path in self.files or (not self.with_fallback and is_fallback(self.site, path)):
            return
        self.files[path] = Document(self.site, path).data
        self.data = _merge(self.data, self.files[path])
        for pattern in map(str, items(self.files[path].get("extends"))):
            self.site.watched.add(self.site.path(pattern))
            for found in sorted(glob.glob(pattern, root_dir=self.site.root)):
                self._add(self.site.path(found))

    def _remotes(self) -> Iterator[str]:
        """The copies that lefthook has fetched."""
        for remote in map(mapping, items(self.data.get("remotes"))):
            name = os.path.splitext(os.path.basename(str(remote.get("git_url"))))[0]
            if remote.get("ref"):
                name += f"-{remote['ref']}"
            for file in items(remote.get("configs", "lefthook.yml")):
                yield os.path.join(self.site.repo.common_dir, "info", "lefthook-remotes", name, str(file))


def _merge(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for key, value in over.items():
        if key == "jobs":
            result[key] = _merge_jobs(items(base.get(key)), items(value))
        elif isinstance(value, dict):
            result[key] = _merge(mapping(base.get(key)), value)
        elif key == "run":
            result[key] = str(value).replace("{cmd}", str(base.get(key, "")))
        else:
            result[key] = value
    return result


def _merge_jobs(base: list[Any], over: list[Any]) -> list[Any]:
    """Jobs of one name are one job."""
    jobs: dict[str | int, dict[str, Any]] = {}
    for position, job in enumerate(map(mapping, base + over)):
        key = str(job.get("name", "")) or position
        jobs[key] = _merge(jobs.get(key, {}), job)
    return list(jobs.values())
