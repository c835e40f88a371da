"""Rules about what a skill's Markdown links to."""

import posixpath
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from guard.core.paths import folder_of, join
from guard.core.rule import WARNING, Problem, Rule
from guard.core.source import Source
from guard.core.text import quoted
from guard.repo.listing import Entry
from guard.skills.facts import Skill
from guard.skills.memo import Memo, Reading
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

    def __init__(self, targets: Targets, reading: Reading) -> None:
        self._targets = targets
        self._likely: Memo[list[str]] = Memo(reading, "targets", _likely_targets, list)
        self._parsed = Memo(reading, "links", _parsed_links, as_links)

    def pages(self, folders: dict[Entry, str]) -> list[Page]:
        """The Markdown with links among these files, each of which comes with the folder of its skill."""
        linked = self._likely.of(file for file in folders if file.path.lower().endswith(".md"))
        return [Page(file, folders[file], targets) for file, targets in linked.items() if targets]

    def mentioning(self, files: list[Entry], texts: Collection[str]) -> list[Entry]:
        """At least those of these files that have one of the texts in a link."""
        return self._likely.mentioning(files, texts)

    def dead(self, pages: Iterable[Page]) -> Iterator[Problem]:
        return self._report(pages, self._is_dead)

    def taken(self, pages: Iterable[Page]) -> Iterator[Problem]:
        """Only the links that the change kills."""
        return self._report(pages, self._is_taken)

    def _is_dead(self, page: Page, target: str) -> bool:
        if self._targets.exists_from(page.folder, target):
            return False
        return not any(map(self._targets.exists, _other_meanings(page, target)))

    def _is_taken(self, page: Page, target: str) -> bool:
        if not self._targets.may_be_taken(_unescaped(target)) and not self._targets.may_be_taken(target):
            return False
        paths = [join(page.folder, target), *_other_meanings(page, target)]
        return any(map(self._targets.was_taken, paths)) and not any(map(self._targets.exists, paths))

    def _report(self, pages: Iterable[Page], is_at_fault: Callable[[Page, str], bool]) -> Iterator[Problem]:
        suspects = [page for page in pages if any(is_at_fault(page, each) for each in page.linked)]
        parsed = self._parsed.of(page.file for page in suspects)
        for page in suspects:
            for link in parsed[page.file]:
                if is_at_fault(page, link.target) and not is_no_file_name(link.target):
                    yield self._problem(page, link)

    def _problem(self, page: Page, link: Link) -> Problem:
        hint = "Add the file, or mend the link."
        other_case = self._targets.contents(page.folder).by_lower_case.get(link.target.removeprefix("./").lower())
        if other_case and other_case != link.target:
            hint = f"Did you mean {quoted(other_case)}?"
        message = f"the link to {quoted(link.target)} leads nowhere"
        return Problem(BROKEN_LINK, message, hint, link.line, link.column, path=page.file.path)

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


def _other_meanings(page: Page, target: str) -> list[str]:
    """The paths that a link may stand for, apart from the one that it spells from the skill's folder."""
    beside = folder_of(page.file.path)
    if beside == page.folder and "%" not in target:
        return []
    return [join(beside, target), *(join(start, _unescaped(target)) for start in (page.folder, beside))]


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
