"""The files that a skill's text names, in a command, a span or prose."""

import re
from functools import lru_cache
from typing import NamedTuple

from guard.skills.reading.body import Body
from guard.skills.reading.links import without_own_folder

SCRIPT_SUFFIXES = ("sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "rb", "pl", "R", "php", "lua")
_OTHER_SUFFIXES = (
    "md|mdx|txt|json|jsonl|yaml|yml|toml|ini|conf|csv|tsv|xml|html|css|sql|ps1|bat|tsx|jsx|go|rs|java|cs|swift|kt|tex"
    "|ipynb|j2|tmpl|template|pdf|png|jpg|jpeg|svg|gif|webp|docx|xlsx|pptx|ttf|zip"
)
# A name is found by its end, since a pattern that starts with a plain character is many times quicker.
_SUFFIX = rf"\.(?=[a-zR])(?:{'|'.join(SCRIPT_SUFFIXES)}|{_OTHER_SUFFIXES})(?![\w/{{<-]|\.\w)"
_PROGRAM = r"/(?:(?<=scripts/)|(?<=bin/)|(?<=\./))[\w-]+(?![\w/*{<-]|\.\w)"
_WORD_BACKWARDS = r"[\w./+@${}<>:~%\\#?-]*"
_PATH = r"\w[\w.+-]*(?:/[\w.+-]+)*"
_MOST_PLACES = 20  # that are looked at for one file
_NEAR = 200  # characters on each side that tell how a name is used


class Mention(NamedTuple):
    """One place where a file is named."""

    text: str  # of the whole SKILL.md
    start: int
    end: int

    @property
    def written(self) -> str:
        return self.text[self.start : self.end]

    @property
    def around(self) -> str:
        return self.text[max(self.start - _NEAR, 0) : self.end + _NEAR]

    @property
    def above(self) -> str:
        """The text that leads up to the name."""
        return self.text[max(self.start - _NEAR, 0) : self.start]

    @property
    def before(self) -> str:
        """The same, on its line only."""
        return self.above.rpartition("\n")[2]

    @property
    def after(self) -> str:
        return self.text[self.end : self.end + _NEAR].partition("\n")[0]


class Mentions:
    """Of one SKILL.md. A file's path starts from the skill's folder if the file is the skill's."""

    def __init__(self, body: Body) -> None:
        self._text = body.source.text
        self._starts = _words(self._text, body.start)
        self._spellings: dict[str, list[str]] = {}
        own_folder = f"skills/{body.file.name}/"  # as in `.claude/skills/NAME/scripts/run.sh`
        for word in self._starts:
            path = _as_path(word.rpartition(own_folder)[2])
            if path and "://" not in word:
                self._spellings.setdefault(path, []).append(word)

    @property
    def paths(self) -> list[str]:
        return list(self._spellings)

    def places(self, path: str) -> list[Mention]:
        """In the order of the text. Few paths are asked about, so these are not made beforehand."""
        words = self._spellings.get(path, ())
        spans = sorted((start, start + len(word)) for word in words for start in self._starts[word])
        return [Mention(self._text, start, end) for start, end in spans[:_MOST_PLACES]]


def _words(text: str, body_start: int) -> dict[str, list[int]]:
    """Those that end as a file's name does, each with the offsets at which it starts."""
    word_backwards = re.compile(_WORD_BACKWARDS)
    starts: dict[str, list[int]] = {}
    for pattern in (_SUFFIX, _PROGRAM):
        for found in re.compile(pattern).finditer(text, body_start):
            at, end = found.span()
            head = word_backwards.match(text[max(at - _NEAR, 0) : at][::-1])
            assert head
            start = at - head.end()
            starts.setdefault(text[start:end], []).append(start)
    return starts


@lru_cache(maxsize=4096)
def _as_path(word: str) -> str | None:
    path = without_own_folder(word.removeprefix("@")).removeprefix("./")
    if ".." in path or not re.fullmatch(_PATH, path):
        return None
    return path
