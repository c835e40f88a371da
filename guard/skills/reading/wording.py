"""Whether a text counts on a file that it names, as far as its words tell. In doubt, it does not."""

import posixpath
import re

from guard.skills.reading.body import Body
from guard.skills.reading.fences import Fence
from guard.skills.reading.links import is_no_file_name
from guard.skills.reading.mentions import Mention, Mentions, Use

_FAR = 1000  # characters in which the start of a list or of a block is looked for
_STAND_IN = r"(?:^|[-_])(?:foo|bar|xyz|my|your|name|topic)(?:$|[-_])|^[a-zA-Z]$|[a-z_-][NX]$"
_SENTENCE_END = r"(?<!e\.g)[.!?]\s|\n\s*(?:\n|[-*|#]|\d+\.)"
_EXAMPLE = r"(?i)\b(?:e\.g|for example|examples?[*]*:|such as|for instance|like [`*]*$)"
_ELSEWHERE = r"(?i)(?<!this )\bskill's\s[\s`*]*$|\b(?:their|your|user's|upstream|checkout|repo|repository|project)\b"
_ASKS_FOR_IT = r"(?i)\b(?:see|read|refer to|consult|load|open|run|use|follow)[\s:`*]*$"
_MAKES_OR_SHUNS_IT = (
    r"(?i)\b(?:(?:add|append|contain|creat|generat|mov|produc|put|renam|sav|stor|writ)(?:e|es|s|ed|ing|ten)?"
    r"|outputs?|no|not|never|don't|avoid|instead of|bad|good)\b"
)
_OPTIONAL = r"(?i)\b(?:optional|if (?:it |one |they )?(?:exists?|present|available|any)|planned|future|removed)\b"
_ITEM = r"\s*(?:[-*+] |\d+[.)] |\|)"  # of a list or a table
_LINK_TEXT = r"[`*]*\]\("
_READER = r"[\w./-]*(?:sh|python[\d.]*)|node|ruby|perl|Rscript|(?:\w+ run|npx)(?: \w+)?|cat|head|source"
# The program itself, or what follows one that reads or runs a file.
_IN_A_COMMAND = rf"""(?:^\s*|[$&|;(] *)(?:(?:{_READER}) +(?:-\w +)?)?"?$"""


def uses(data: bytes | None) -> list[Use]:
    """For each file that a SKILL.md names, the first place that counts on it or else the first of all."""
    mentions = Body(data).mentions
    found = []
    for path, places in mentions.by_path.items():
        counting = next((mention for mention in places if _is_counted_on(mentions, mention)), None)
        line, column = mentions.source.place((counting or places[0]).start)
        passage = ""
        if counting:
            passage = mentions.around(counting)
        found.append(Use(path, line, column, passage))
    return found


def _is_counted_on(mentions: Mentions, mention: Mention) -> bool:
    stem, _ = posixpath.splitext(posixpath.basename(mention.path))
    if is_no_file_name(mention.path) or is_no_file_name(stem) or re.search(_STAND_IN, stem):
        return False
    fence = mentions.fences.around(mention.start)
    if fence:
        return fence.may_hold_commands and _is_needed_by_a_command(mentions, mention, fence)
    after = mentions.after(mention)
    sentence = re.split(_SENTENCE_END, mentions.above(mention))[-1]
    if re.match(_LINK_TEXT, after) or re.search(_OPTIONAL, sentence + after):
        return False
    context = f"{_lead_in(mentions, mention)} {sentence}"
    if re.search(_EXAMPLE, context) or re.search(_ELSEWHERE, context):
        return False
    if re.search(_ASKS_FOR_IT, sentence):
        return True
    return not mentions.is_about_skills and not re.search(_MAKES_OR_SHUNS_IT, sentence)


def _is_needed_by_a_command(mentions: Mentions, mention: Mention, fence: Fence) -> bool:
    """Commands below one that works on `src/` are run in the user's project, whose `scripts/` they then mean."""
    above, _, _ = mentions.source.text[max(fence.start, mention.start - _FAR) : mention.start].rpartition("\n")
    return "src/" not in above and bool(re.search(_IN_A_COMMAND, mentions.before(mention)))


def _lead_in(mentions: Mentions, mention: Mention) -> str:
    """For a name in a list or a table, the line such as "Examples:" that introduces it."""
    *above, own = mentions.source.text[max(mention.start - _FAR, 0) : mention.start].split("\n")
    if not re.match(_ITEM, own):
        return ""
    for line in reversed(above):
        if line.rstrip("*\r ").endswith(":"):
            return line
        if line.strip() and not re.match(_ITEM, line):
            break
    return ""
