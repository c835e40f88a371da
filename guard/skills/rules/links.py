"""Rules about what a skill's Markdown links to, and about the skill's files other than SKILL.md."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence

from guard.core.rule import WARNING, Problem, Rule, located
from guard.core.source import Source
from guard.core.text import decode, quoted
from guard.repo.cache import Cache
from guard.repo.listing import Entry
from guard.repo.snapshots.snapshot import Snapshot
from guard.skills.facts import Skill
from guard.skills.find import MAX_SIZE, folder_of
from guard.skills.memo import Memo
from guard.skills.reading.links import Link, as_links, find_links
from guard.skills.rules.text import hidden_in, may_hide_text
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


class Links:
    def __init__(self, snapshot: Snapshot, targets: Targets) -> None:
        self._targets = targets
        self._of_pages = Memo(snapshot, Cache(snapshot.repo, "page"), _links_in, as_links)

    def dead(self, file: Entry, folder: str, links: Sequence[Link], only_if_taken: bool) -> Iterator[Problem]:
        """A link may start from the file's own folder or, as an agent would read it, from the skill's `folder`."""
        starts = {folder, folder_of(file.path)}
        targets = {link.target for link in links}
        if not only_if_taken:
            targets -= self._targets.names_in(folder)
        dead = {target for target in targets if self._targets.is_dead(target, starts, only_if_taken)}
        if not dead:
            return
        by_lower_case = {name.lower(): name for name in self._targets.names_in(folder)}
        for link in links:
            if link.target not in dead:
                continue
            other_case = by_lower_case.get(link.target.lower().removeprefix("./"))
            hint = "Add the file, or mend the link."
            if other_case:
                hint = f"Did you mean {quoted(other_case)}?"
            message = f"the link to {quoted(link.target)} leads nowhere"
            yield Problem(BROKEN_LINK, message, hint, link.line, link.column, path=file.path)

    def dead_in_pages(self, folders: dict[Entry, str], only_if_taken: bool) -> Iterator[Problem]:
        """Each file comes with the folder of its skill."""
        pages = [file for file in folders if file.path.lower().endswith(".md")]
        if not only_if_taken:
            pages = [page for page in pages if not _is_sample(page.path.removeprefix(folders[page]))]
        for page, links in self._of_pages.of(pages).items():
            if links:
                yield from self.dead(page, folders[page], links, only_if_taken)


def leaving(skill: Skill) -> Iterator[Problem]:
    for link in skill.facts.links:
        if posixpath.normpath(link.target).partition("/")[0] == "..":
            message = f"the link to {quoted(link.target)} leaves the skill, and breaks where that is installed alone"
            hint = "Copy the file into the skill, or link to it by its web address."
            yield Problem(LINK_LEAVES, message, hint, link.line, link.column, path=skill.file.path)


def _is_sample(name: str) -> bool:
    return any(word in name.lower() for word in _SAMPLES)


def _links_in(data: bytes | None) -> list[Link]:
    return list(find_links(Source((data or b"").decode(errors="replace")), 0))


def hidden_in_files(snapshot: Snapshot, files: Iterable[Entry]) -> Iterator[Problem]:
    for file, data in snapshot.read(files, MAX_SIZE):
        if data and may_hide_text(data) and b"\0" not in data:
            yield from located(hidden_in(Source(decode(data))), file.path)
