"""Whether a reply names a skill, as opposed to holding a word that a skill happens to be called."""

import re

# Each is a pattern in which NAME stands for the skill's id.
_MARKED = (
    r"`NAME`",
    r"(?<![^\s(`])[/$]NAME(?![/.]\w|/)",  # as the clients invoke it
    r"NAME[\"'\u201d\u2019*]{0,3} skill\b",
    r"\bskill(?: called| named|:)? ?[(\"'\u201c\u2018*]{1,3}NAME",
    r"\bskill(?: called| named|:) NAME",
    r"\bskills (?:fetch|use) NAME",
    r"NAME/SKILL\.md",
)
_BARE = r"(?<!\ba )(?<!\ban )NAME"  # "a follow-up" is English, whatever the library holds


def names_skill(reply: str, skill_id: str) -> bool:
    """An id of several joined words names its skill by itself. A single word has to be marked as a name."""
    if skill_id.lower() not in reply.lower():
        return False
    patterns = list(_MARKED)
    if re.search(r"\w[-_:]\w", skill_id):
        patterns.append(_BARE)
    whole = rf"(?<![\w-]){re.escape(skill_id)}(?![\w-])"
    return bool(re.search("|".join(patterns).replace("NAME", whole), reply, re.IGNORECASE))
