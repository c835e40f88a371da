"""lefthook's config, merged as lefthook merges it. Asking lefthook would start a program from the repository."""

import glob
import os
from collections.abc import Iterator
from typing import Any

from guard.setup.editing.documents import Document, items, mapping
from guard.setup.site import Site

_EXTENSIONS = (".yml", ".yaml", ".json", ".jsonc", ".toml")
_NAMES = ("lefthook", ".lefthook", ".config/lefthook")


def main_file(site: Site) -> str | None:
    """The file that guard belongs in."""
    if os.environ.get("LEFTHOOK_CONFIG"):
        return site.first_of([os.environ["LEFTHOOK_CONFIG"]])
    return _first(site, "") or _first(site, "-local")


def _first(site: Site, suffix: str) -> str | None:
    return site.first_of([name + suffix + extension for extension in _EXTENSIONS for name in _NAMES])


def merged(site: Site, main: str) -> dict[str, Any]:
    seen: set[str] = set()
    config = _with_extends(site, main, seen)
    for path in filter(None, [*_remotes(site, config), _first(site, "-local")]):
        config = _merge(config, _with_extends(site, path, seen))
    return config


def _with_extends(site: Site, path: str, seen: set[str]) -> dict[str, Any]:
    if path in seen:
        return {}
    seen.add(path)
    config = Document(site, path).data
    for pattern in items(config.get("extends")):
        for found in sorted(glob.glob(str(pattern), root_dir=site.root)):
            config = _merge(config, _with_extends(site, site.path(found), seen))
    return config


def _remotes(site: Site, config: dict[str, Any]) -> Iterator[str]:
    """The copies that lefthook has fetched."""
    for remote in map(mapping, items(config.get("remotes"))):
        name = os.path.splitext(os.path.basename(str(remote.get("git_url"))))[0]
        if remote.get("ref"):
            name += f"-{remote['ref']}"
        for file in items(remote.get("configs", "lefthook.yml")):
            yield os.path.join(site.repo.common_dir, "info", "lefthook-remotes", name, str(file))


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
