"""The files that a skill's text names, in a command, a span or prose, and those of them that it runs."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from guard.core.source import Source
from guard.skills.reading.fences import Fences
from guard.skills.reading.links import OWN_FOLDER, Link

_SCRIPTS = ("sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "rb", "pl", "R", "php", "lua")
_OTHERS = (
    "md|mdx|txt|json|jsonl|yaml|yml|toml|csv|tsv|xml|html|css|sql|ps1|tsx|jsx|go|rs|java|cs|swift|kt|tex|ipynb"
    "|j2|tmpl|template|pdf|png|jpg|jpeg|svg|gif|docx|xlsx|pptx|ttf|zip"
)
# A name is found by its end, since a pattern that starts with a plain character is many times quicker.
_SUFFIX = rf"\.(?:{'|'.join(_SCRIPTS)}|{_OTHERS})(?![\w/{{<-]|\.\w)"
_PROGRAM = r"/(?<=scripts/)[\w-]+(?![\w/*{<-]|\.\w)"
_WORD_BACKWARDS = r"""[^\s"'`()\[\],;|=*&]{0,200}"""
_PATH = rf"(?:@|{OWN_FOLDER}/|<skill[-_ ]?(?:dir|path|root)>/)?(?:\./)?(\w[\w.+-]*(?:/[\w.+-]+)*)"
_MOST_PLACES = 20  # that are looked at for one file
_NEAR = 200  # characters on each side that tell how a name is used
_COMMAND_START = r"""(?:^[ \t>]*(?:\$ )?|(?:&&|\|\|?|;|\$\() *)(?:\w+=(?:[\w./:,${}-]*|"[^"]*") +)*"?$"""


class Mention(NamedTuple):
    path: str  # from the skill's folder, if it is the skill's
    start: int
    end: int


class Use(NamedTuple):
    """A place where a skill's text names a file."""

    path: str
    line: int
    column: int
    passage: str  # the text around it; "" if that does not count on the file, as with an example or an output


class Mentions:
    """`name` is the skill's, which paths from further up hold, as in `.claude/skills/NAME/scripts/run.sh`."""

    def __init__(self, source: Source, start: int, fences: Fences, name: str) -> None:
        self.source = source
        self.fences = fences
        self.by_path: dict[str, list[Mention]] = {}
        for mention in _find(source.text, start, f"skills/{name}/"):
            places = self.by_path.setdefault(mention.path, [])
            if len(places) < _MOST_PLACES:
                places.append(mention)

    @cached_property
    def is_about_skills(self) -> bool:
        """A guide to writing skills is full of paths that only show what a skill may hold."""
        return len(self.by_path.get("SKILL.md", ())) >= 3

    def around(self, mention: Mention) -> str:
        return self.source.text[max(mention.start - _NEAR, 0) : mention.end + _NEAR]

    def above(self, mention: Mention) -> str:
        """The text that leads up to the name."""
        return self.source.text[max(mention.start - _NEAR, 0) : mention.start]

    def before(self, mention: Mention) -> str:
        """The same, on its line only."""
        return self.above(mention).rpartition("\n")[2]

    def after(self, mention: Mention) -> str:
        return self.source.text[mention.end : mention.end + _NEAR].partition("\n")[0]

    def runs(self) -> list[Link]:
        """The scripts that stand first in a command, with no interpreter before them. Each is given once.

        Those that the text has `chmod` for are left out.
        """
        first: dict[str, Link] = {}
        for path in filter(_may_be_script, self.by_path):
            run = next(filter(self._is_run, self.by_path[path]), None)
            if run:
                first[path] = Link(path, *self.source.place(run.start))
        if not first:
            return []
        chmods = " ".join(re.findall(r"chmod ([^\n]*)", self.source.text))
        if "*" in chmods:
            return []
        made_executable = set(re.findall(r"[\w.+-]+", chmods))
        return [run for path, run in first.items() if path.rpartition("/")[2] not in made_executable]

    def _is_run(self, mention: Mention) -> bool:
        written = self.source.text[mention.start : mention.end]
        if "/" not in written:
            return False  # a shell would look for it on PATH
        before = self.before(mention)
        if before.endswith(("`", '`"')):
            is_explicit = written.startswith(("./", "$", "{"))
            return self._is_run_in_span(mention, is_explicit) and not self.fences.around(mention.start)
        if not re.search(_COMMAND_START, before) or self._continues_a_line(mention):
            return False
        fence = self.fences.around(mention.start)
        if fence is None or not fence.may_hold_commands:
            return False
        # A fence with no language may as well hold a list of files.
        return bool(fence.language) or written.startswith(("./", "$"))

    def _is_run_in_span(self, mention: Mention, is_explicit: bool) -> bool:
        """`scripts/run.sh` alone only names the file. With arguments, or as "run `./run.sh`", it is a command."""
        before = self.before(mention).removesuffix('"')
        if before.count("`") % 2 == 0:
            return False  # that backtick closed a span
        if before.endswith("!`") or re.match(r"""\"? +[-\w<\["'$./]""", self.after(mention)):
            return True
        return is_explicit and bool(re.search(r"(?i)\b(run|execute):? `$", before))

    def _continues_a_line(self, mention: Mention) -> bool:
        return self.above(mention).rstrip(' \t\r\n"').endswith("\\")


def _find(text: str, start: int, own_folder: str) -> Iterator[Mention]:
    word_backwards = re.compile(_WORD_BACKWARDS)
    for pattern in (_SUFFIX, _PROGRAM):
        for found in re.compile(pattern).finditer(text, start):
            at, end = found.span()
            head = word_backwards.match(text[max(at - _NEAR, 0) : at][::-1])
            assert head
            word = text[at - head.end() : end]
            path = _as_path(word.rpartition(own_folder)[2])
            if path and "://" not in word:
                yield Mention(path, end - len(word), end)


@lru_cache(maxsize=4096)
def _as_path(word: str) -> str | None:
    found = re.fullmatch(_PATH, word)
    if not found or ".." in word:
        return None
    return found[1]


def _may_be_script(path: str) -> bool:
    _, dot, suffix = path.rpartition(".")
    return not dot or suffix in _SCRIPTS
