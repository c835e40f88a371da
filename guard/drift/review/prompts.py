"""The prompts that skills ship to show when they should be chosen."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from guard.core import jsonfile
from guard.core.console import warn
from guard.skills.find import MAX_SIZE, Skills

_FILE = r"(?s)(?:(.*)/)?evals/(?:evals|trigger[^/]*)\.json"


class Prompt(NamedTuple):
    text: str
    expected: object  # the name of the skill that should answer; "" for the one that ships it


def prompts_of(skills: Skills) -> dict[str, list[Prompt]]:
    """By the skill's folder. A file in another format holds none."""
    folders = {}
    for entry in skills.snapshot.containing("evals/evals.json", "evals/trigger"):
        path = re.fullmatch(_FILE, entry.path)
        if path and entry.is_file and (path[1] or "") in skills.all:
            folders[entry] = path[1] or ""
    found = defaultdict(list)
    for entry, data in skills.snapshot.read(folders, MAX_SIZE):
        for prompt in _prompts_in(_document(entry.path, data)):
            found[folders[entry]].append(prompt)
    return found


def _document(path: str, data: bytes | None) -> object:
    """None if it cannot be read. That is said, since no word of routing would otherwise mean that all is well."""
    if data is None:
        warn(f"routing leaves out {path}, which is larger than the limit of 4 MiB")
        return None
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        warn(f"routing leaves out {jsonfile.complaint(path, data)}")
        return None


def _prompts_in(cases: object) -> Iterator[Prompt]:
    if isinstance(cases, dict):
        cases = cases.get("evals")
    if not isinstance(cases, list):
        return
    for case in cases:
        if not isinstance(case, dict) or case.get("should_trigger", True) is not True:
            continue
        text = case.get("prompt") or case.get("query") or case.get("question")
        if isinstance(text, str):
            yield Prompt(text, case.get("expected_skill", ""))
