"""Reading a Markdown file's frontmatter as a tree, and the true cause of anything that stands in the way."""

import hashlib
import json
import re

from guard.core import frontmatter, yamlfile
from guard.core.edits import Edit, edited
from guard.core.nodes import LIST, MAPPING, NULL, STRING, Node
from guard.core.rule import Problem, Rule
from guard.core.source import BOM, Source, UnreadableError
from guard.core.yaml_errors import LimitError, TabError
from guard.skills import clients, form
from guard.skills.reading import quoting

_PROSE = r"\n\r?\n(?:#+ \w.*\n\r?\n)?[^\s#<=>:-][^:\n]*\n"
_STILL_LOADABLE = (form.BOM, form.FENCE_SPACE, form.DESCRIPTION_CUT, form.DUPLICATE_KEY)


class Frontmatter:
    """A skill, an agent or a command. `data` is None for a file past the limit.

    `root` is None where there is no frontmatter to look at. Values that only lack quotes are read as if quoted, so
    that one run reports every fault.
    """

    def __init__(self, data: bytes | None) -> None:
        self.problems: list[Problem] = []
        self.root: Node | None = None
        self.source = Source("")  # the whole file
        self.head = self.source  # the frontmatter as it was parsed
        self.body_start = 0
        self.is_absent = False
        if data is None:
            message = "the file is larger than the limit of 4 MiB"
            self._unreadable(LimitError(message, "Move the bulk into other files, and link to them."))
        elif self._decode(data):
            try:
                self._read()
            except UnreadableError as error:
                self._unreadable(error)

    @property
    def body(self) -> str:
        return self.source.text[self.body_start :]

    def get(self, key: str) -> Node | None:
        if self.root is None:
            return None
        return self.root.get(key)

    def text(self, key: str) -> str:
        """A scalar field as written, or "" if there is none."""
        node = self.get(key)
        if node is None or node.kind is NULL:
            return ""
        return node.text.strip()

    @property
    def key_names(self) -> list[str]:
        if self.root is None:
            return []
        return list(self.root.pairs)

    def key_place(self, key: str) -> tuple[int, int]:
        assert self.root
        key_node, _ = self.root.pairs[key]
        return self.head.place(key_node.start)

    def place(self, key: str) -> tuple[int, int]:
        """Where a field's value starts or, so that a comment can stand above it, its key on an earlier line."""
        value = self.get(key)
        if value is None:
            return 1, 1
        key_line, key_column = self.key_place(key)
        line, column = self.head.place(value.start)
        if line != key_line:
            return key_line, key_column
        return line, column

    def _decode(self, data: bytes) -> bool:
        try:
            self.source = Source.from_bytes(data)
        except UnreadableError as error:
            harm = clients.LATIN_1
            if "UTF-16" in error.message:
                harm = clients.UTF_16
            self._report(form.ENCODING, error, harm)
            return False
        return True

    def _read(self) -> None:
        self._check_first_line()
        head, self.body_start = frontmatter.split(self.source)
        try:
            document = frontmatter.parse(head)
        except (LimitError, frontmatter.FenceError):
            raise
        except UnreadableError as error:
            self._read_as_if_quoted(head, error)
        else:
            self._accept(head, document)

    def _check_first_line(self) -> None:
        if self.source.has_bom:
            message = "the file starts with a byte-order mark"
            edits = (Edit(1, 0, BOM, ""),)
            hint = "Save it as UTF-8 without a BOM."
            self.problems.append(Problem(form.BOM, message, hint, 1, 1, edits, harm=clients.BOM))
        space = re.match(r"---([ \t]+)(?:\r?\n|\Z)", self.source.text)
        if space:
            message = "white space follows the opening `---`"
            edits = (Edit(1, 4, space[1], ""),)
            self.problems.append(
                Problem(form.FENCE_SPACE, message, "Delete it.", 1, 4, edits, harm=clients.FENCE_SPACE)
            )

    def _read_as_if_quoted(self, head: Source, error: UnreadableError) -> None:
        diagnoses = quoting.diagnose(head)
        problems = [each.problem for each in diagnoses]
        if not problems and _runs_into_the_body(head.text):
            raise frontmatter.UnclosedError
        if not problems:
            raise error
        # An edit is certain only if the mended whole is YAML.
        unmended = [problem._replace(edits=()) for problem in problems]
        if not all(each.likeliest for each in diagnoses):
            self.problems += unmended
            return
        mended = Source(edited(head, (edit for each in diagnoses for edit in each.likeliest)))
        try:
            document = frontmatter.parse(mended)
        except UnreadableError:
            self.problems += unmended
            raise
        self.problems += problems
        self._accept(mended, document)

    def _accept(self, head: Source, document: yamlfile.Document) -> None:
        self.head = head
        self.root = document.root
        for repeat in document.slips:
            harm = clients.REPEATED_KEY
            if repeat.column == 1 and head.line(repeat.line).startswith("description:"):
                harm = clients.REPEATED_DESCRIPTION
            self._report(form.DUPLICATE_KEY, repeat, harm)
        description = self.get("description")
        if description and description.bare:
            self.problems += quoting.cut_by_comment(head, description)

    def _unreadable(self, error: UnreadableError) -> None:
        self.is_absent = isinstance(error, frontmatter.AbsentError)
        if isinstance(error, LimitError):
            message = f"{error.message}; guard cannot check it"
            self.problems.append(Problem(form.LIMIT, message, error.hint, error.line, error.column))
        elif isinstance(error, frontmatter.FenceError):
            self._report(form.FRONTMATTER, error, clients.NO_FRONTMATTER)
        elif isinstance(error, TabError):
            self._report(form.TAB_INDENT, error, clients.TAB_INDENT)
        else:
            self._report(form.INVALID_YAML, error, clients.INVALID_YAML)

    def _report(self, rule: Rule, error: UnreadableError, harm: clients.Harm) -> None:
        self.problems.append(Problem(rule, error.message, error.hint, error.line, error.column, harm=harm))


def _runs_into_the_body(head: str) -> bool:
    """Whether the closing `---` is more likely a rule in the body: prose stands above it, and no key right above."""
    *_, last_line = head.removesuffix("\n").rpartition("\n")
    return bool(re.search(_PROSE, head)) and not re.match(r"[a-z][\w-]*: ", last_line)


class SkillFile(Frontmatter):
    @property
    def name(self) -> str | None:
        """Empty if the frontmatter gives none, and None if that cannot be told."""
        node = self.get("name")
        if self.root is None or (node and node.kind in (MAPPING, LIST)):
            return None
        return self.text("name")

    @property
    def status(self) -> str | None:
        """`metadata.status` in lower case, if there is one."""
        metadata = self.get("metadata")
        status = metadata and metadata.get("status")
        if status is None:
            return None
        return status.text.strip().lower()

    @property
    def description_digest(self) -> str:
        return hashlib.sha256(self.text("description").encode()).hexdigest()[:16]

    @property
    def granted_tools(self) -> str:
        """`allowed-tools` as JSON, or "" if there is none."""
        node = self.get("allowed-tools")
        if node is None:
            return ""
        return json.dumps(node.plain())

    @property
    def unloadable(self) -> str | None:
        """Why the skill cannot be indexed, if it cannot."""
        for problem in self.problems:
            if problem.rule not in _STILL_LOADABLE:
                return f"line {problem.line}: {problem.message}"
        description = self.get("description")
        if description and description.kind is STRING and description.text.strip():
            return None
        return "no description"
