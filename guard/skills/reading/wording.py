"""Whether a text counts on a file that it names, as far as its words tell. In doubt, it does not."""

import posixpath
import re
from collections import Counter

from guard.skills.reading.frontmatter import SkillFile
from guard.skills.reading.links import is_no_file_name
from guard.skills.reading.mentions import Mention, Mentions, Use

_FEW = 5
_SKILL_NAME = r"\b\w+(?:-\w+)+|(?<=[`*])\w+(?=[`*])|\b\w+(?= skill|'s)"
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
_LINK_TEXT = r"[`*]*\]\("
_READER = r"[\w./-]*(?:sh|python[\d.]*)|node|ruby|perl|Rscript|(?:\w+ run|npx)(?: \w+)?|cat|head|source"
# The program itself, or what follows one that reads or runs a file.
_IN_A_COMMAND = rf"""(?:^\s*|[$&|;(] *)(?:(?:{_READER}) +(?:-\w +)?)?"?$"""


def uses(data: bytes | None) -> list[Use]:
    """In the order in which they stand, and only the first few for each file."""
    file = SkillFile(data)
    mentions = Mentions(file.source, file.body_start, file.name or "")
    seen: Counter[str] = Counter()
    found = []
    for mention in sorted(mentions.all, key=lambda mention: mention.start):
        seen[mention.path] += 1
        if seen[mention.path] <= _FEW:
            nearby = sorted(set(re.findall(_SKILL_NAME, mentions.around(mention))))
            line, column = file.source.place(mention.start)
            found.append(Use(mention.path, line, column, _is_counted_on(mentions, mention), nearby))
    return found


def _is_counted_on(mentions: Mentions, mention: Mention) -> bool:
    stem, _ = posixpath.splitext(posixpath.basename(mention.path))
    if is_no_file_name(mention.path) or is_no_file_name(stem) or re.search(_STAND_IN, stem):
        return False
    fence = mentions.fences.around(mention.start)
    if fence:
        return fence.may_hold_commands and bool(re.search(_IN_A_COMMAND, mentions.before(mention)))
    after = mentions.after(mention)
    sentence = re.split(_SENTENCE_END, mentions.above(mention))[-1]
    if re.match(_LINK_TEXT, after) or re.search(_OPTIONAL, sentence + after):
        return False
    if re.search(_EXAMPLE, sentence) or re.search(_ELSEWHERE, sentence):
        return False
    if re.search(_ASKS_FOR_IT, sentence):
        return True
    return not mentions.is_about_skills and not re.search(_MAKES_OR_SHUNS_IT, sentence)
