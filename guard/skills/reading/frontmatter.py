"""Reading a SKILL.md: its frontmatter as a tree, and the true cause of anything that stands in the way."""

import hashlib
import re

from guard.core import yamlfile
from guard.core.edits import Edit, edited
from guard.core.nodes import LIST, MAPPING, NULL, STRING, Node
from guard.core.source import BOM, Source, UnreadableError
from guard.skills.reading import quoting
from guard.skills.reading.flaws import Flaw, Kind

MAX_FRONTMATTER = 256 << 10

_OPENING = re.compile(r"---([ \t]*)(?:\r?\n|\Z)")
_CLOSING = re.compile(r"\n---[ \t]*(?:\r?\n|\r?\Z)")
_PROSE = re.compile(r"\n\r?\n(?:#+ \w.*\n\r?\n)?[^\s#<=>:-][^:\n]*\n")
_UNCLOSED = "the frontmatter is never closed", "End it with `---` alone on a line."
_TEMPLATE = "Start the file with `---`, a `name:` line, a `description:` line and `---`."


class SkillFile:
    """`root` is None where there is no frontmatter to look at. Values that only lack quotes are read as if quoted,
    so that one run reports every fault."""

    def __init__(self, data: bytes | None) -> None:
        self.flaws: list[Flaw] = []
        self.root: Node | None = None
        self.head = self.source = Source("")  # the frontmatter as it was parsed, and the whole file
        self.body_start = 0
        if data is None:
            self._flaw(Kind.LIMIT, "the file is larger than the limit of 4 MiB", "Move the bulk into `references/`.")
            return
        try:
            self.source = Source.from_bytes(data)
        except UnreadableError as error:
            self._unreadable(Kind.ENCODING, error)
            return
        if self.source.has_bom:
            cause, hint = "the file starts with a byte-order mark", "Save it as UTF-8 without a BOM."
            self.flaws.append(Flaw(Kind.BOM, 1, 1, cause, hint, (Edit(1, 0, BOM, ""),)))
        if head := self._split():
            self._parse(Source(head))

    @property
    def body(self) -> str:
        return self.source.text[self.body_start :]

    def get(self, key: str) -> Node | None:
        return self.root.get(key) if self.root else None

    def text(self, key: str) -> str:
        """A scalar field as written, or "" if there is none."""
        node = self.get(key)
        return node.text.strip() if node and node.kind is not NULL else ""

    @property
    def name(self) -> str | None:
        """Empty if the frontmatter gives none, and None if that cannot be told."""
        node = self.get("name")
        return None if self.root is None or (node and node.kind in (MAPPING, LIST)) else self.text("name")

    @property
    def status(self) -> str | None:
        """`metadata.status` in lower case, if there is one."""
        node = (metadata := self.get("metadata")) and metadata.get("status")
        return node.text.strip().lower() if node else None

    @property
    def description_digest(self) -> str:
        return hashlib.sha256(self.text("description").encode()).hexdigest()[:16]

    @property
    def granted_tools(self) -> str:
        """`allowed-tools` as JSON, or "" if there is none."""
        if not (node := self.get("allowed-tools")):
            return ""
        import json

        return json.dumps(node.plain())

    def place(self, key: str) -> tuple[int, int]:
        """Where a field's value starts or, so that a comment can stand above it, its key on an earlier line."""
        if not self.root or key not in self.root.pairs:
            return 1, 1
        at_key, at_value = (self.head.place(node.start) for node in self.root.pairs[key])
        return at_value if at_value[0] == at_key[0] else at_key

    def _flaw(self, kind: Kind, cause: str, hint: str, line: int = 1, column: int = 1) -> None:
        self.flaws.append(Flaw(kind, line, column, cause, hint))

    def _unreadable(self, kind: Kind, error: UnreadableError) -> None:
        self._flaw(kind, error.message, error.hint, error.line, error.column)

    def _split(self) -> str | None:
        text = self.source.text
        if not (opening := _OPENING.match(text)):
            self._flaw(Kind.FENCE, *_why_no_opening(self.source))
            return None
        if opening[1]:
            cause = "white space follows the opening `---`"
            self.flaws.append(Flaw(Kind.FENCE_SPACE, 1, 4, cause, "Delete it.", (Edit(1, 4, opening[1], ""),)))
        closing = _CLOSING.search(text, opening.end() - 1)
        if not closing:
            self._flaw(Kind.FENCE, *_UNCLOSED)
            return None
        head = text[: closing.start() + 1]
        if len(head.encode()) > MAX_FRONTMATTER:
            self._flaw(Kind.LIMIT, "the frontmatter is larger than the limit of 256 KiB", "Move text into the body.")
            return None
        self.body_start = closing.end()
        return head

    def _parse(self, head: Source) -> None:
        document = _load(head)
        if isinstance(document, UnreadableError) and not isinstance(document, yamlfile.LimitError):
            flaws = quoting.diagnose(head)
            if _PROSE.search(head.text) and not flaws:
                self._flaw(Kind.FENCE, *_UNCLOSED)  # what closed it was a rule in the body
                return
            if not all(flaw.edits for flaw in flaws):
                self.flaws += (flaw._replace(edits=()) for flaw in flaws)
                return
            head = Source(edited(head, (edit for flaw in flaws for edit in flaw.edits)))
            document = _load(head) if flaws else document
            # A mend is certain only if the mended whole is YAML.
            self.flaws += (flaw._replace(edits=()) if isinstance(document, Exception) else flaw for flaw in flaws)
        if isinstance(document, UnreadableError):
            kinds: dict[type, Kind] = {yamlfile.LimitError: Kind.LIMIT, yamlfile.TabError: Kind.TAB}
            self._unreadable(kinds.get(type(document), Kind.YAML), document)
            return
        if document.root.kind not in (MAPPING, NULL):
            cause = f"the frontmatter is {document.root.kind}, not `key: value` lines"
            self._flaw(Kind.FENCE, cause, "Put a plain space after each key's colon.", *head.place(document.root.start))
            return
        self.head, self.root = head, document.root
        for repeat in document.slips:
            self._unreadable(Kind.REPEAT, repeat)
        if (description := self.get("description")) and description.bare:
            self.flaws += quoting.cut_by_comment(head, description)

    @property
    def unloadable(self) -> str | None:
        """Why the skill cannot be indexed, if it cannot."""
        for flaw in self.flaws:
            if flaw.kind not in (Kind.BOM, Kind.FENCE_SPACE, Kind.CUT, Kind.REPEAT):
                return f"line {flaw.line}: {flaw.cause}"
        description = self.get("description")
        return None if description and description.kind is STRING and description.text.strip() else "no description"


def _load(head: Source) -> yamlfile.Document | UnreadableError:
    try:
        document = yamlfile.load(head)
    except UnreadableError as error:
        return error
    for slip in document.slips:
        if not isinstance(slip, yamlfile.RepeatError):
            return slip
    return document


def _why_no_opening(source: Source) -> tuple[str, str]:
    text = source.text
    if not text.strip():
        return "the file is empty", _TEMPLATE
    if text.startswith("---\r"):
        return "the lines end with a carriage return alone", "Save the file with LF or CRLF line ends."
    if text.startswith("<<<<<<<"):
        return "a merge conflict is unresolved", "Resolve it."
    if text.startswith("version https://git-lfs"):
        return "git holds a Git LFS pointer in place of this file", "Take SKILL.md out of LFS in .gitattributes."
    if re.match(r"[^\S\n]*[\ufeff\u200b]*[-\u2012-\u2015][^\n]*\n\s*[\w-]+:", text):
        return f"the first line is `{source.line(1)[:40]}`, not `---`", "Write exactly three hyphens, and nothing else."
    if late := re.search(r"\n---[ \t]*\r?\n(?=\s*[\w-]+:)", text):
        line = source.place(late.start() + 1)[0]
        return f"the frontmatter starts on line {line}, not on line 1", "Move what stands above it into the body."
    return "there is no frontmatter", _TEMPLATE
