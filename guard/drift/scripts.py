"""Which files are a skill's scripts."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from guard.core.paths import SortedPaths, is_within, join, parents
from guard.drift.files import Files, inside, is_lockable
from guard.repo.listing import EXECUTABLE, SUBMODULE, Entry
from guard.repo.snapshots.snapshot import Snapshot
from guard.skills.find import Skills, is_skill_file
from guard.skills.reading.powers import Declared

_SHELLS = (".sh", ".bash", ".zsh", ".ksh", ".fish", ".ps1", ".psm1", ".bat", ".cmd")
_PYTHON = (".py", ".pyw", ".pyc", ".ipynb")
_JAVASCRIPT = (".js", ".mjs", ".cjs", ".ts", ".mts", ".cts")
_OTHERS = (".rb", ".pl", ".php", ".r", ".lua", ".awk", ".csx", ".fsx", ".vbs", ".applescript", ".exe", ".jar")
_SUFFIXES = _SHELLS + _PYTHON + _JAVASCRIPT + _OTHERS

_WORD = r"[^\s;&|()<>=`,\[\]]+"
_OWN_FOLDER = r"(?i)base_?dir|skill_?(dir|root|path)"  # in the name of a variable
_PATTERN = r"[^*]*\w/[\w.-]*\*"  # its first `*` comes after a folder's name, unlike that of `python *`
_MOST_CDS = 10  # of one command, since each multiplies the places to look in
# These run nothing, so that `Edit(src/**)` does not make a power of all the project's code.
_FILE_GRANTS = ("Read(", "Edit(", "Write(", "Glob(", "Grep(")


class _Mention(NamedTuple):
    """What a word of a grant, hook or command may stand for."""

    path: str  # from the root
    is_pattern: bool


class Scripts:
    """Of the skills of one snapshot. Many of them may name files in one folder, which is listed once."""

    def __init__(self, skills: Skills) -> None:
        self._skills = skills
        self._snapshot = skills.snapshot
        self._listed: dict[str, SortedPaths] = {}

    def of(self, folder: str, files: Files, declared: Declared) -> Files:
        """Those among the skill's files, and the files elsewhere that a grant, hook or command names."""
        found = {path: entry for path, entry in files.items() if _is_script(inside(folder, path), entry)}
        for text in declared.texts:
            for mention in _mentions(text, folder):
                found.update(_named(self._snapshot, mention.path.rstrip(":*")))
                if mention.is_pattern and not text.startswith(_FILE_GRANTS):
                    found.update(self._matching(mention.path))
        return {path: entry for path, entry in found.items() if is_lockable(self._skills, entry)}

    def _matching(self, pattern: str) -> Iterator[tuple[str, Entry]]:
        """The scripts that a pattern such as `tools/*.sh` matches. As in a grant, `*` also matches `/`."""
        folder, _, start = pattern.partition("*")[0].rpartition("/")
        real = self._snapshot.resolve(folder)
        if not real or not self._snapshot.is_folder(real):
            return
        if real not in self._listed:
            self._listed[real] = SortedPaths(inside(real, entry.path) for entry in self._snapshot.under(real))
        plain_start, *_ = re.split(r"[?\[]", start)
        for name in self._listed[real].starting_with(plain_start):
            path = join(folder, name)
            if not fnmatchcase(path, pattern):
                continue
            file = self._snapshot.file_at(join(real, name))
            if file and _is_script(path, file):
                yield path, file


def _is_script(path: str, entry: Entry) -> bool:
    """`entry` is what the path leads to, and may have another name."""
    if is_within(path, "scripts") or entry.mode == EXECUTABLE:
        return True
    return path.lower().endswith(_SUFFIXES) or entry.path.lower().endswith(_SUFFIXES)


def _named(snapshot: Snapshot, path: str) -> Iterator[tuple[str, Entry]]:
    """The file at a path or, since git knows only its commit, the submodule in which the path lies."""
    real = snapshot.resolve(path)
    if not real or is_skill_file(real):  # a skill's prose is no power
        return
    entry = snapshot.get(real)
    if entry and entry.is_file:
        yield path, entry
    for above in filter(None, map(snapshot.get, parents(real))):
        if above.mode == SUBMODULE:
            yield above.path, above


def _mentions(text: str, folder: str) -> Iterator[_Mention]:
    """A command runs in the project or in a plugin, whose root can be any folder above the skill, or after a `cd`."""
    roots = [folder, *parents(folder)]
    entered = re.findall(rf"\bcd +({_WORD})", text)[:_MOST_CDS]
    starts = roots + [mention.path for word in entered for mention in _meanings(word, folder, roots)]
    # Quotes may hold one path with spaces or, as after `sh -c`, a whole command. So both readings count.
    bare = re.findall(_WORD, text)
    quoted = re.findall(r""""[^"\n]*"|'[^'\n]*'""", text)
    for word in {*bare, *quoted}:
        yield from _meanings(word, folder, starts)


def _meanings(word: str, folder: str, starts: list[str]) -> list[_Mention]:
    word = re.sub(r"""\\?["']""", "", word).replace("\\", "/")
    # `$(git rev-parse --show-toplevel)/x` leaves a word that starts with a slash.
    if word.startswith(("$", "{", "%", "/")):
        variable, _, word = word.partition("/")
        if re.search(_OWN_FOLDER, variable):
            starts = [folder]
    is_pattern = bool(re.match(_PATTERN, word))
    return [_Mention(posixpath.normpath(join(start, word)), is_pattern) for start in starts if word]
