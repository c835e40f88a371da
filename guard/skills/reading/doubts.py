"""Whether a value that lacks quotes can only be text.

Where some of it could be a key, a comment or a structure, quotes might change its meaning, and `--fix` makes no edit.
"""

import re

from guard.skills.reading.keys import KNOWN_KEYS, PROSE_KEYS

_TAKE_MAPPINGS = ("metadata", "hooks")
_KNOWN_KEY = rf"(?<!\S)(?:{'|'.join(KNOWN_KEYS)}):(?:\s|$)"
_ANY_KEY = r"""(?:[\w.$/-]+|"[^"]*"|'[^']*'|<<):(?:\s|$)"""
_LABEL = r"(?:[A-Z][a-z]*|[A-Z]+):"  # `Note:` and `IMPORTANT:` start a sentence, while keys are in lower case
_LIST_ITEM = r"[-?](?:\s|$)"
_ANCHOR_TAG_OR_ALIAS = r"[&!]\S|\*[\w-]+$"
_ONE_COLLECTION = r"\[[^\]]*\]$|\{[^}]*\}$"
_HASH = r"(?<!\S)#"
# `#4` and `in #support` are text. `# why`, `#TODO`, and a `#word` after a gap or a full stop may be comments.
_HASH_IN_TEXT = r"#\d|(?<=[^\s.!?] )#(?!(?i:todo|fixme|note|noqa|xxx)\b)[^\s#]"


def is_only_text(key: str, start_of_line: str, text: str, rest_of_line: str) -> bool:
    """`text` would go between the quotes, and the other two would stay outside them."""
    if key in _TAKE_MAPPINGS or re.search(_KNOWN_KEY, text):
        return False
    lines = text.split("\n")
    if key in ("description", "when_to_use") and start_of_line.strip() and not re.match(_LIST_ITEM, text):
        del lines[0]  # nobody starts a mapping beside these keys
    if any(_may_be_entry(key, line.strip()) for line in lines):
        return False
    if re.match(_ANCHOR_TAG_OR_ALIAS, text):
        return False
    if key != "argument-hint" and re.match(_ONE_COLLECTION, text):
        return False
    in_text = re.compile(_HASH_IN_TEXT)
    if not all(in_text.match(text, found.start()) for found in re.finditer(_HASH, text)):
        return False
    return not rest_of_line.strip() or _is_plainly_a_comment(text, rest_of_line)


def _may_be_entry(key: str, line: str) -> bool:
    if key in PROSE_KEYS and re.match(_LABEL, line):
        return False
    return bool(re.match(_ANY_KEY, line) or re.match(_LIST_ITEM, line))


def _is_plainly_a_comment(text: str, rest_of_line: str) -> bool:
    """As opposed to the end of `the # of tries`."""
    if not rest_of_line.lstrip().startswith("# "):
        return False
    return text.endswith(("]", '"', "'")) or not rest_of_line.startswith(" #")
