"""Which files are a skill's scripts."""

import posixpath
import re
from collections.abc import Iterator

from guard.core.paths import is_within, join, parents
from guard.drift.files import Files, inside
from guard.repo.listing import EXECUTABLE, Entry
from guard.skills.find import LOCK_FILE, SKILL_FILE, Skills
from guard.skills.reading.powers import Declared

_SHELLS = (".sh", ".bash", ".zsh", ".fish", ".ps1", ".psm1", ".bat", ".cmd")
_JAVASCRIPT = (".js", ".mjs", ".cjs", ".ts", ".mts", ".cts")
_OTHERS = (".py", ".rb", ".pl", ".php", ".r", ".lua", ".awk", ".csx", ".fsx", ".vbs", ".applescript", ".exe", ".jar")
_SUFFIXES = _SHELLS + _JAVASCRIPT + _OTHERS
# What these are given is read and not run, so that it is no more of a power than the skill's own prose.
_READERS = frozenset({"cat", "cut", "echo", "git", "grep", "head", "jq", "ls", "sort", "tail", "test", "true", "wc"})
_FILE_GRANTS = ("Read(", "Edit(", "Write(", "Glob(", "Grep(")
_OWN_FOLDER = r"(?i)base_?dir|skill_?(dir|root|path)"


def scripts_of(skills: Skills, folder: str, files: Files, declared: Declared) -> Files:
    """Those among the skill's files, and the files elsewhere that a grant, hook or command names."""
    found = {path: entry for path, entry in files.items() if _is_script(inside(folder, path), entry)}
    for text in (*declared.tools, *declared.hooks, *(command.text for command in declared.commands)):
        only_reads = _only_reads(text)
        for path, entry in _named_files(skills, folder, text):
            if not only_reads or _is_script(path, entry):
                found[path] = entry
    return found


def _is_script(path: str, entry: Entry) -> bool:
    return is_within(path, "scripts") or entry.mode == EXECUTABLE or path.lower().endswith(_SUFFIXES)


def _only_reads(text: str) -> bool:
    if text.startswith(_FILE_GRANTS):
        return True
    steps = re.split(r"[|;(`\n]|(?<!>)&", text.removeprefix("Bash("))
    return all(step.split()[0] in _READERS for step in steps if step.strip())


def _named_files(skills: Skills, folder: str, text: str) -> Iterator[tuple[str, Entry]]:
    snapshot = skills.snapshot
    for word in _words(text):
        for path in _places(folder, word):
            real = snapshot.resolve(path)
            if not real or real in (LOCK_FILE, join(folder, SKILL_FILE)) or skills.config.scratch_root(real):
                continue
            entry = snapshot.get(real)
            if entry and entry.is_file:
                yield path, entry


def _words(text: str) -> set[str]:
    """Quotes may hold one path with spaces or, as after `sh -c`, a whole command. So both readings count."""
    bare = re.findall(r"""[^\s;&|()<>=`,\[\]]+""", text)
    quoted = re.findall(r""""[^"\n]*"|'[^'\n]*'""", text)
    return {re.sub(r"""\\?["']""", "", word).rstrip(":*") for word in bare + quoted}


def _places(folder: str, word: str) -> list[str]:
    """A command may run in the project or in a plugin, whose root can be any folder above the skill."""
    starts = [folder, *parents(folder)]
    first, slash, rest = word.replace("\\", "/").partition("/")
    if first.startswith(("$", "{", "%")) or (slash and not first):
        # `$(git rev-parse --show-toplevel)/x` leaves a word that starts with a slash.
        path = rest
        if re.search(_OWN_FOLDER, first):
            starts = [folder]
    else:
        path = first + slash + rest
    return [posixpath.normpath(join(start, path)) for start in starts if path]
