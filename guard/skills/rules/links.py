"""Rules about what a skill's Markdown links to."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from guard.core.paths import join
from guard.core.rule import WARNING, Problem, Rule
from guard.core.source import Source
from guard.core.text import quoted
from guard.repo.cache import Cache
from guard.repo.listing import Entry
from guard.repo.snapshots.snapshot import Snapshot
from guard.skills.facts import Skill
from guard.skills.find import folder_of
from guard.skills.memo import Memo
from guard.skills.reading.links import Link, as_links, find_links, is_no_file_name, likely_targets
from guard.skills.targets import Targets

BROKEN_LINK = Rule(
    "skill-broken-link",
    WARNING,
    """A relative link leads to nothing in the repository.

    Links in code, placeholders, and links that leave the repository or enter a submodule are not judged.
    `{baseDir}/` and `${CLAUDE_SKILL_DIR}/` mean the skill's folder.

    A skill's other Markdown is read when a change touches it or it is named, and with `--strict`. A change that takes
    a file away is told of the links to it in every skill, and in the files of `skills.catalogs`.
    """,
)

LINK_LEAVES = Rule(
    "skill-link-leaves",
    WARNING,
    """A link in a SKILL.md leads out of the skill's folder.

    It works in the repository, but not where the skill is installed or uploaded alone.
    """,
    strict_only=True,
)

# What lies there is copied out or shown as a sample, so its links are not meant to work in place.
_SAMPLES = ("asset", "template", "example", "sample", "fixture", "eval", "test")


class Page(NamedTuple):
    """A Markdown file. Its links may start from its own folder or, as an agent would read them, from its skill's."""

    file: Entry
    folder: str  # the skill's
    linked: Sequence[str]  # whatever looks like the target of a link

    @classmethod
    def of(cls, skill: Skill) -> "Page":
        return cls(skill.file, skill.folder, skill.facts.linked)


class Links:
    """Few pages seem to have a link that is at fault, so only those are parsed."""

    def __init__(self, snapshot: Snapshot, targets: Targets) -> None:
        self._targets = targets
        self._likely: Memo[list[str]] = Memo(snapshot, Cache(snapshot.repo, "targets"), _likely_targets, list)
        self._parsed = Memo(snapshot, Cache(snapshot.repo, "links"), _parsed_links, as_links)

    def pages(self, folders: dict[Entry, str]) -> list[Page]:
        """The Markdown among these files, each of which comes with the folder of its skill."""
        linked = self._likely.of(file for file in folders if file.path.lower().endswith(".md"))
        return [Page(file, folders[file], targets) for file, targets in linked.items()]

    def dead(self, pages: Iterable[Page], only_if_taken: bool) -> Iterator[Problem]:
        suspects = [page for page in pages if any(self._is_dead(page, each, only_if_taken) for each in page.linked)]
        parsed = self._parsed.of(page.file for page in suspects)
        for page in suspects:
            links = parsed[page.file]
            targets = {link.target for link in links}
            dead = {each for each in targets if self._is_dead(page, each, only_if_taken) and not is_no_file_name(each)}
            if dead:
                yield from self._report(page, [link for link in links if link.target in dead])

    def _is_dead(self, page: Page, target: str, only_if_taken: bool) -> bool:
        if not only_if_taken and target in self._targets.names_in(page.folder):
            return False
        starts = {page.folder, folder_of(page.file.path)}
        paths = [join(start, name) for start in starts for name in {target, _unescaped(target)}]
        if only_if_taken and not any(map(self._targets.was_taken, paths)):
            return False
        return not any(map(self._targets.exists, paths))

    def _report(self, page: Page, links: list[Link]) -> Iterator[Problem]:
        by_lower_case = {name.lower(): name for name in self._targets.names_in(page.folder)}
        for link in links:
            other_case = by_lower_case.get(link.target.lower().removeprefix("./"))
            hint = "Add the file, or mend the link."
            if other_case:
                hint = f"Did you mean {quoted(other_case)}?"
            message = f"the link to {quoted(link.target)} leads nowhere"
            yield Problem(BROKEN_LINK, message, hint, link.line, link.column, path=page.file.path)

    def leaving(self, pages: Iterable[Page]) -> Iterator[Problem]:
        suspects = (page.file for page in pages if any(".." in target for target in page.linked))
        hint = "Copy the file into the skill, or link to it by its web address."
        for file, links in self._parsed.of(suspects).items():
            for link in links:
                if posixpath.normpath(link.target).partition("/")[0] == "..":
                    message = f"the link to {quoted(link.target)} breaks where the skill is installed alone"
                    yield Problem(LINK_LEAVES, message, hint, link.line, link.column, path=file.path)


def is_sample(page: Page) -> bool:
    name = page.file.path.removeprefix(page.folder).lower()
    return any(word in name for word in _SAMPLES)


def _unescaped(target: str) -> str:
    if "%" not in target:
        return target
    from urllib.parse import unquote  # slow to import, and rarely needed

    return unquote(target)


def _likely_targets(data: bytes | None) -> list[str]:
    return likely_targets(_text(data), 0)


def _parsed_links(data: bytes | None) -> list[Link]:
    return list(find_links(Source(_text(data))))


def _text(data: bytes | None) -> str:
    return (data or b"").decode(errors="replace")
