"""Whether a text counts on a file that it names, as far as its words tell. In doubt, it does not."""

import posixpath
import re
from collections.abc import Iterable

from guard.skills import SKILL_FILE
from guard.skills.reading.body import Body
from guard.skills.reading.fences import Fence
from guard.skills.reading.links import Use, is_no_file_name
from guard.skills.reading.mentions import Mention, Mentions

# What one place says about a file. Of several places, the highest decides.
_NOT_NEEDED, _LISTED, _ASKED_FOR, _MADE = range(4)

_FAR = 1000  # characters in which the start of a list or of a block is looked for
_STAND_IN = r"(?:^|[-_])(?:foo|bar|xxx|xyz|my|your|name|topic)(?:$|[-_])|^[xyzA-Z]$|[a-z_-][NX]$"
_SENTENCE_END = r"(?<!e\.g)[.!?]\s|\n\s*(?:\n|[-*|#]|\d+\.)"
_EXAMPLE = r"(?i)\b(?:e\.g|for example|examples?[*]*:|such as|for instance|like [`*]*$)"
_ELSEWHERE = (
    r"(?i)(?<!this )(?<!the )\b\w+'s\s[\s`*]*$|\b(?:their|your|user's|upstream|checkout|repo|repository|project)\b"
)
_MAKES_OR_SHUNS_IT = (
    r"(?i)\b(?:(?:add|append|contain|creat|generat|mov|produc|put|renam|sav|stor|writ)(?:e|es|s|ed|ing|ten)?"
    r"|outputs?|no|not|never|don't|avoid|instead of|bad|good)\b"
)
_MAKES_IT = r"(?i)\b(?:(?:creat|generat|produc|sav|writ)es?|outputs?)(?: \w+){0,4}[ :`*]*$"
_REDIRECTS_TO_IT = r"""(?:\S +>>?| -o| --out[\w-]*)[ =]*["']?$"""
_OPTIONAL = (
    r"(?i)\b(?:optional|if (?:it |one |they )?(?:exists?|present|available|any)|planned|pending|future|removed)\b"
)
_ITEM = r"\s*(?:[-*+] |\d+[.)] |\|)"  # of a list or a table
_LINK_TEXT = r"[`*]*\]\("
_READER = r"[\w./-]*(?:sh|python[\d.]*)|node|ruby|perl|Rscript|(?:\w+ run|npx)(?: \w+)?|cat|cp|head|source"
_ASKS_FOR_IT = rf"(?i)(?:\b(?:see|read|refer to|consult|load|open|run|use|follow)|`(?:{_READER}) )[\s:`*]*$"
# The program itself, or what follows one that reads or runs a file.
_IN_A_COMMAND = rf"""(?:^\s*|[$&|;(] *)(?:(?:{_READER}) +(?:-\w +)?)?"?$"""


def uses(data: bytes | None, paths: Iterable[str]) -> list[Use]:
    """For each of these files, all of which the SKILL.md names, the first of the places that need it most."""
    body = Body(data)
    named = Mentions(body)
    # A guide to writing skills is full of paths that only show what a skill may hold.
    is_about_skills = len(named.places(SKILL_FILE)) >= 3
    found = []
    for path in sorted(paths):
        places = named.places(path)
        needs = [_NOT_NEEDED]
        if not _is_stand_in(path):
            needs = [_need(body, mention) for mention in places]
        need = max(needs)
        mention = places[needs.index(need)]
        passage = ""
        if need == _ASKED_FOR or (need == _LISTED and not is_about_skills):
            passage = mention.around
        found.append(Use(path, *body.source.place(mention.start), passage, need == _ASKED_FOR))
    return found


def _is_stand_in(path: str) -> bool:
    if path.lower() == SKILL_FILE.lower():
        return True
    stem, _ = posixpath.splitext(posixpath.basename(path))
    return is_no_file_name(path) or is_no_file_name(stem) or bool(re.search(_STAND_IN, stem))


def _need(body: Body, mention: Mention) -> int:
    if re.search(_REDIRECTS_TO_IT, mention.before):
        return _MADE
    fence = body.fence_around(mention.start)
    if fence:
        return _need_in_fence(mention, fence)
    sentence = re.split(_SENTENCE_END, mention.above)[-1]
    if re.match(_LINK_TEXT, mention.after) or re.search(_OPTIONAL, sentence + mention.after):
        return _NOT_NEEDED
    context = f"{_lead_in(mention)} {sentence}"
    if re.search(_EXAMPLE, context) or re.search(_ELSEWHERE, context):
        return _NOT_NEEDED
    if re.search(_ASKS_FOR_IT, sentence):
        return _ASKED_FOR
    if re.search(_MAKES_IT, sentence):
        return _MADE
    if re.search(_MAKES_OR_SHUNS_IT, sentence):
        return _NOT_NEEDED
    return _LISTED


def _need_in_fence(mention: Mention, fence: Fence) -> int:
    """Commands below one that works on `src/` are run in the user's project, whose `scripts/` they then mean."""
    above, _, _ = mention.text[max(fence.start, mention.start - _FAR) : mention.start].rpartition("\n")
    may_hold_commands = fence.is_shell or not fence.language
    if may_hold_commands and "src/" not in above and re.search(_IN_A_COMMAND, mention.before):
        return _ASKED_FOR
    return _NOT_NEEDED


def _lead_in(mention: Mention) -> str:
    """For a name in a list or a table, the line such as "Examples:" that introduces it."""
    *above, own = mention.text[max(mention.start - _FAR, 0) : mention.start].split("\n")
    if not re.match(_ITEM, own):
        return ""
    for line in reversed(above):
        if line.rstrip("*\r ").endswith(":"):
            return line
        if line.strip() and not re.match(_ITEM, line):
            break
    return ""
