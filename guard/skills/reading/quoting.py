"""Values that were meant as text but lack quotes, and the smallest edit that supplies them."""

import re
from collections.abc import Iterator

from guard.core import yamlfile
from guard.core.edits import Edit
from guard.core.nodes import Node
from guard.core.source import Source, UnreadableError
from guard.core.text import shorten
from guard.skills.reading.flaws import Flaw, Kind
from guard.skills.reading.keys import KNOWN_KEYS

_ENTRY = r"(?m)^ *(?:(?:- +)?(?P<key>[\w.-]+):|(?P<item>-))(?=\s)"  # a key, or a list item that has none
_COMMENT_LINE = r"\s*(#+\s|$)"
_PROSE_KEYS = ("description", "when_to_use", "compatibility", "license", "argument-hint")
_HINT = "Put the value in quotes."


def quote(source: Source, start: int, end: int) -> tuple[Edit, ...]:
    """Quoted text folds its lines as plain text does, so only the quote itself may need an escape."""
    value = source.text[start:end]
    mark = "'" if '"' in value or "\\" in value else '"'
    inner = (start + found.start() for found in re.finditer(mark, value))
    return _insert(source, [start, *inner, end], mark)


def _insert(source: Source, offsets: list[int], text: str) -> tuple[Edit, ...]:
    merged: dict[int, str] = {}
    for offset in offsets:
        merged[offset] = merged.get(offset, "") + text
    return tuple(Edit(*source.place(offset), "", new) for offset, new in merged.items())


def cut_by_comment(head: Source, description: Node) -> Iterator[Flaw]:
    """An indented line that starts like `#4` is a wrapped description too, while `# note` is a comment."""
    tail = re.compile(r"([ \t]+#[^\r\n]*)?(\r?\n[ \t]+#[^\s#][^\r\n]*)*").match(head.text, description.end)
    if tail and tail[0]:
        at = tail.start() + tail[0].index("#")
        start = description.start if description.text else at
        plain = head.text[start] != "&"
        yield _cut(head, at, quote(head, start, tail.start() + len(tail[0].rstrip())) if plain else ())


def _cut(head: Source, at: int, edits: tuple[Edit, ...]) -> Flaw:
    lost = shorten(head.text[at:].partition("\n")[0].rstrip(), 40)
    return Flaw(
        Kind.CUT, *head.place(at), f"` #` starts a YAML comment, so the description ends before `{lost}`", _HINT, edits
    )


def diagnose(head: Source) -> list[Flaw]:
    """For frontmatter that is not YAML: the entries that are at fault on their own, where the cause is plain."""
    flaws: list[Flaw] = []
    done = 0
    for entry in re.finditer(_ENTRY, head.text):
        if entry.start() < done:
            continue
        key, indent = entry["key"] or "-", entry.start("key" if entry["key"] else "item") - entry.start()
        rest = re.compile(rf"[^\n]*(?:\n(?:[ \t\r]*\n)* {{{indent + 1}}}[^\n]*)*").match(head.text, entry.end())
        assert rest
        if re.match(r"(&\S+ *)?(#|\r?$)", rest[0].partition("\n")[0].lstrip(" \t")) and key not in _PROSE_KEYS:
            continue  # a nested mapping or list, whose entries come next
        done = rest.end()
        if not _is_yaml(" " * indent + head.text[entry.start() + indent : done], head):
            start = entry.end() + len(rest[0]) - len(rest[0].lstrip())
            flaws += _diagnose_value(head, key, start, _without_comments(key, rest[0].strip()))
    return flaws


def _is_yaml(entry: str, head: Source) -> bool:
    try:
        return all(isinstance(slip, yamlfile.RepeatError) for slip in yamlfile.load(Source(entry)).slips)
    except UnreadableError:
        return any(f"&{alias}" in head.text for alias in re.findall(r"[\s\[]\*([\w-]+)", entry)[:1])


def _without_comments(key: str, value: str) -> str:
    """In a description, ` #` after other text is taken for text. Anywhere else it starts a comment."""
    lines = value.split("\n")
    while len(lines) > 1 and re.match(_COMMENT_LINE, lines[-1] + " "):
        lines.pop()
    if key != "description" and not value.startswith(('"', "'")):
        lines[-1] = re.split(r"\s#(?!\w+\])", lines[-1], maxsplit=1)[0]
    return "\n".join(lines).rstrip()


def _diagnose_value(head: Source, key: str, start: int, value: str) -> Iterator[Flaw]:
    if not value or value[0] in "|>#":
        return
    subject = "this list item" if key == "-" else f"`{key}`"
    # Neither a key that was indented by mistake nor a comment may be folded into the text above it.
    below = value.split("\n")[1:]
    has_key = any(line.strip().partition(": ")[0] in KNOWN_KEYS and ": " in line for line in below)
    if below and (has_key or key in ("name", "metadata")):
        return
    is_certain = not any(line.strip() and re.match(_COMMENT_LINE, line) for line in below)
    edits = quote(head, start, start + len(value)) if is_certain else ()
    if value[0] in "\"'":
        yield from _stray_quotes(head, subject, start, value, is_certain and key in _PROSE_KEYS)
    elif re.match(r"[@`%*!&,\[\]{}]|[-?:](\s|$)", value):
        # An open bracket is a list with a slip in it, and so is one beside a key that takes lists.
        closed = value.count("[") == value.count("]") and value.count("{") == value.count("}")
        if value[0] not in "[{" or (closed and key in _PROSE_KEYS):
            cause = f"{subject} starts with `{value[0]}`, which has a meaning in YAML"
            yield Flaw(Kind.FIRST_CHARACTER, *head.place(start), cause, _HINT, edits)
    elif colon := re.search(r":(\s|$)", value):
        cause = f"{subject} holds an unquoted `: `, which is not valid YAML"
        yield Flaw(
            Kind.COLON_IN_LINES if below else Kind.COLON, *head.place(start + colon.start()), cause, _HINT, edits
        )
    elif key == "description" and (comment := re.search(r"(?<=\s)#", value)):
        yield _cut(head, start + comment.start(), edits)


def _stray_quotes(head: Source, subject: str, start: int, value: str, is_prose: bool) -> Iterator[Flaw]:
    mark = value[0]
    pattern = r'\\.|(")' if mark == '"' else r"''(?!\Z)|(')"
    strays = [found.start() for found in re.compile(pattern, re.DOTALL).finditer(value, 1) if found[1]]
    if not strays or re.fullmatch(r"(\s+#.*)?", value[strays[0] + 1 :]):
        return  # unclosed, or at fault for something else
    if re.match(r"\s+# ", value[strays[-1] + 1 :]):
        value = value[: strays[-1] + 1]
    # In `"Sort" means "order"` the first quotes belong to the text. In `"Say "hi" now"` they enclose it.
    closes_a_quotation = value[strays[0] - 1] not in " \t\n([=" and not value[strays[0] + 1].isalnum()
    edits: tuple[Edit, ...] = ()
    if strays[-1] < len(value) - 1 or (closes_a_quotation and len(strays) % 2):
        # Beside any other key, `"Read", "Write"` is more likely a list.
        edits = quote(head, start, start + len(value)) if is_prose else ()
    elif mark == "'" or not re.search(r'\\[^"]', value):  # nobody can tell whether `C:\temp` was meant to hold a tab
        edits = _insert(head, [start + at for at in strays[:-1]], "\\" if mark == '"' else "'")
    cause = f"a stray `{mark}` ends {subject} early, which is not valid YAML"
    hint = "Escape the inner quotes, or put the whole value in the other kind."
    yield Flaw(Kind.STRAY_QUOTE, *head.place(start + strays[0]), cause, hint, edits)
