"""The prompts that skills ship to show when they should be chosen."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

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
        for prompt in _prompts_in(data or b""):
            found[folders[entry]].append(prompt)
    return found


def _prompts_in(data: bytes) -> Iterator[Prompt]:
    try:
        cases = json.loads(data)
    except (ValueError, RecursionError):
        return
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
