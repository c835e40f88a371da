"""Values that were meant as text but lack quotes, and the smallest edit that supplies them."""

import re
from collections.abc import Iterator

from guard import yamlfile
from guard.findings import Edit
from guard.nodes import Node
from guard.skills.flaws import Flaw, Kind
from guard.skills.keys import KNOWN_KEYS
from guard.source import Source, UnreadableError
from guard.text import shorten

# A key, and its value: the rest of the line and the deeper lines below it.
_ENTRY = r"(?m)^( *)((?:- +)?)([\w.-]+):(?=\s)"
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
        key, indent = entry[3], len(entry[1] + entry[2])
        rest = re.compile(rf"[^\n]*(?:\n\s*?(?<=\n) {{{indent + 1}}}[^\n]*)*").match(head.text, entry.end())
        assert rest
        if re.match(r"[ \t]*(&\S+)?[ \t]*(#[^\n]*)?\r?(\n|$)", rest[0]) and key not in _PROSE_KEYS:
            continue  # a nested mapping or list, whose entries come next
        done = rest.end()
        if not _is_yaml(" " * indent + head.text[entry.start(3) : done], head.text[: entry.start()]):
            start = entry.end() + len(rest[0]) - len(rest[0].lstrip())
            flaws += _diagnose_value(head, key, start, entry.end() + len(rest[0].rstrip()))
    return flaws


def _is_yaml(entry: str, before: str) -> bool:
    try:
        return not yamlfile.load(Source(entry)).foreign_tags
    except UnreadableError:
        alias = re.fullmatch(r"[^:]*:\s*\*([\w-]+)\s*(#.*)?", entry)
        return bool(alias and f"&{alias[1]}" in before)


def _diagnose_value(head: Source, key: str, start: int, end: int) -> Iterator[Flaw]:
    value = head.text[start:end]
    if key != "description" and value[:1] not in "\"'":
        value = re.sub(r"\s+#[^\n]*\Z", "", value)  # beside any other key, that is a comment
        end = start + len(value)
    several_lines = "\n" in value
    # A key that was indented by mistake must not be folded into the text above it.
    swallows_key = any(name in KNOWN_KEYS for name in re.findall(r"\n\s*([\w-]+):\s", value + " "))
    if not value or value[0] in "|>#" or swallows_key or (several_lines and key not in _PROSE_KEYS):
        return
    if value[0] in "\"'":
        yield from _stray_quotes(head, key, start, value)
    elif re.match(r"[@`%*!&,\[\]{}]|[-?:](\s|$)", value):
        # An open bracket is a list with a slip in it, and so is one beside a key that takes lists.
        closed = value.count("[") == value.count("]") and value.count("{") == value.count("}")
        if value[0] not in "[{" or (closed and key in _PROSE_KEYS):
            cause = f"`{key}` starts with `{value[0]}`, which has a meaning in YAML"
            yield Flaw(Kind.FIRST_CHARACTER, *head.place(start), cause, _HINT, quote(head, start, end))
    elif colon := re.search(r":(\s|$)", value):
        kind = Kind.COLON_IN_LINES if several_lines else Kind.COLON
        cause = f"`{key}` holds an unquoted `: `, which is not valid YAML"
        yield Flaw(kind, *head.place(start + colon.start()), cause, _HINT, quote(head, start, end))
    elif key == "description" and (comment := re.search(r"(?<=\s)#", value)):
        yield _cut(head, start + comment.start(), quote(head, start, end))


def _stray_quotes(head: Source, key: str, start: int, value: str) -> Iterator[Flaw]:
    mark = value[0]
    pattern = r'\\.|(")' if mark == '"' else r"''(?!\Z)|(')"
    strays = [found.start() for found in re.compile(pattern, re.DOTALL).finditer(value, 1) if found[1]]
    if not strays or re.fullmatch(r"(\s+#.*)?", value[strays[0] + 1 :]):
        return  # unclosed, or at fault for something else
    if key != "description" and (comment := re.fullmatch(r"\s+#.*", value[strays[-1] + 1 :])):
        value = value[: -len(comment[0])]
    # In `"Sort" means "order"` the first quotes belong to the text. In `"Say "hi" now"` they enclose it.
    closes_a_quotation = not value[strays[0] - 1].isspace() and value[strays[0] + 1] in " ,.:;\r\n"
    if strays[-1] == len(value) - 1 and not (closes_a_quotation and len(strays) % 2):
        edits = _insert(head, [start + at for at in strays[:-1]], "\\" if mark == '"' else "'")
    else:
        edits = quote(head, start, start + len(value))
    cause = f"a stray `{mark}` ends `{key}` early, which is not valid YAML"
    hint = "Escape the inner quotes, or put the whole value in the other kind."
    yield Flaw(Kind.STRAY_QUOTE, *head.place(start + strays[0]), cause, hint, edits)
