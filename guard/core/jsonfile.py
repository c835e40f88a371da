"""JSON as a tree with places, within guard's limits.

Python's own parser keeps no places, takes `NaN` for a number, and words its complaints anew in each version.
"""

import json
import re
from typing import NoReturn

from guard.core.edits import Edit
from guard.core.errors import at_place
from guard.core.nodes import BOOLEAN, FLOAT, INTEGER, LIST, MAPPING, MAX_DEPTH, NULL, STRING, Node
from guard.core.source import Source, UnreadableError
from guard.core.text import quoted, well_formed

_SPACE = re.compile(r"[ \t\r\n]*")
_PLAIN_TEXT = re.compile(r'[^"\\\x00-\x1f]*')
_ESCAPE = re.compile(r'\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})')
_WORD = re.compile(r"[\w.+-]*")
_INTEGER = r"-?(?:0|[1-9][0-9]{0,400})"  # a longer one is read as a decimal, since `int` takes quadratic time
_NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?"
_CONSTANTS = {"true": (BOOLEAN, True), "false": (BOOLEAN, False), "null": (NULL, None)}
_OTHER_QUOTES = "'`\u2018\u2019\u201c\u201d\u201e"


class JsonError(UnreadableError):
    """`edits` mend the fault, where only one thing can have been meant."""

    edits: tuple[Edit, ...] = ()


def load(source: Source) -> Node:
    """Raises JsonError at the first place that is not JSON. Of a repeated key the last value counts."""
    return _Parser(source).document()


def complaint(path: str, data: bytes) -> str:
    """The place and the cause, for a file that Python's own parser, which is quicker, has refused."""
    try:
        load(Source.from_bytes(data))
    except UnreadableError as error:
        return at_place(path, error.line, error.column, error.message, error.hint)
    return f"{path}: a number in it is too long."  # the one thing that only that parser refuses


class _Parser:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text
        self.at = 0
        self.opened: list[int] = []  # where the brackets stand that are not closed yet
        self.spare_commas: list[int] = []  # reading goes on past these, so that one fix removes them all

    def document(self) -> Node:
        root = self._value()
        if self._next():
            self._refuse_foreign()
            self._refuse("more follows the end of the document", "Remove it, or the bracket that closes too early.")
        if self.spare_commas:
            places = [self.source.place(comma) for comma in self.spare_commas]
            error = JsonError("not valid JSON: a comma follows the last item", "Remove it.", *places[0])
            error.edits = tuple(Edit(line, column, ",", "") for line, column in places)
            raise error
        return root

    def _next(self) -> str:
        """Skips white space, and gives the character there without taking it. It is "" at the end."""
        self._take(_SPACE)
        return self.text[self.at : self.at + 1]

    def _take(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self.text, self.at)
        if not found:
            return ""
        self.at = found.end()
        return found[0]

    def _value(self) -> Node:
        first = self._next()
        if first == "{":
            return self._collection(Node(MAPPING, {}, self.at), "}")
        if first == "[":
            return self._collection(Node(LIST, [], self.at), "]")
        if first == '"':
            return self._string()
        return self._word()

    def _collection(self, node: Node, closing: str) -> Node:
        if len(self.opened) == MAX_DEPTH:
            message = f"the JSON nests deeper than the limit of {MAX_DEPTH} levels"
            raise JsonError(message, "Flatten it, or close its brackets.", *self.source.place(self.at))
        self.opened.append(self.at)
        self.at += 1
        while self._next() != closing:
            if node.kind is LIST:
                node.value.append(self._value())
            else:
                key = self._key()
                node.value[key.text] = (key, self._value())
            self._separator(closing)
        self.opened.pop()
        self.at += 1
        node.end = self.at
        return node

    def _key(self) -> Node:
        if self._next() != '"':
            self._expected("a key in double quotes")
        key = self._string()
        if self._next() != ":":
            self._expected("`:` after the key")
        self.at += 1
        return key

    def _separator(self, closing: str) -> None:
        item_end = self.at
        following = self._next()
        if following == ",":
            comma = self.at
            self.at += 1
            if self._next() == closing:
                self.spare_commas.append(comma)
        elif following in ('"', "{", "["):
            self.at = item_end
            self._refuse("a comma is missing here", 'Add it. Inside a text, write a quote as `\\"`.')
        elif following != closing:
            self._expected(f"`,` or `{closing}`")

    def _string(self) -> Node:
        start = self.at
        self.at += 1
        self._take(_PLAIN_TEXT)
        while self._take(_ESCAPE):
            self._take(_PLAIN_TEXT)
        last = self.text[self.at : self.at + 1]
        if last == "\\":
            self._refuse("a backslash starts an escape", "Double the backslash. In a path, write `/`.")
        if last in ("", "\r", "\n"):
            self.at = start
            self._refuse("this text is not closed on its line", 'Add the `"`. Write a line break as `\\n`.')
        if last != '"':
            self._refuse(f"a text holds the control character {last!a}", "Delete it. Write a tab as `\\t`.")
        self.at += 1
        text = self.text[start + 1 : self.at - 1]
        if "\\" in text:
            text = well_formed(json.loads(f'"{text}"'))
        return Node(STRING, text, start, self.at, text)

    def _word(self) -> Node:
        start = self.at
        word = self._take(_WORD)
        if not word:
            self._expected("a value")
        if word in _CONSTANTS:
            kind, value = _CONSTANTS[word]
            return Node(kind, value, start, self.at, word, bare=True)
        if re.fullmatch(_INTEGER, word):
            return Node(INTEGER, int(word), start, self.at, word, bare=True)
        if not re.fullmatch(_NUMBER, word):
            self.at = start
            hint = "Put text in double quotes. The only bare words are `true`, `false` and `null`."
            self._refuse(f"{quoted(word)} is not a value", hint)
        return Node(FLOAT, float(word), start, self.at, word, bare=True)

    def _expected(self, what: str) -> NoReturn:
        if self.at < len(self.text):
            self._refuse_foreign()
            found = self.text[self.at :].split(maxsplit=1)[0]
            self._refuse(f"expected {what}, not {quoted(found)}", "Check the quotes, commas and brackets here.")
        if not self.opened:
            self.at = 0
            self._refuse("the file is empty", "Write at least `{}`.")
        self.at = self.opened[-1]
        self._refuse(f"this `{self.text[self.at]}` is never closed", "Add the closing bracket.")

    def _refuse_foreign(self) -> None:
        """Names what has come into the file from another language or program, if that is what stands here."""
        character = self.text[self.at]
        if self.text.startswith(("<<<<<<<", "=======", ">>>>>>>"), self.at):
            self._refuse("a merge conflict is unresolved", "Resolve it.")
        if self.text.startswith("```", self.at):
            self._refuse("this is a Markdown code fence", "Delete the fences.")
        if self.text.startswith(("//", "/*", "#"), self.at):
            self._refuse("JSON has no comments", "Delete the comment.")
        if character in _OTHER_QUOTES:
            self._refuse(f"{character} is not a quote in JSON", 'Write `"`.')
        if not character.isprintable():
            self._refuse(f"the invisible character {character!a} stands here", "Replace it with a plain space.")

    def _refuse(self, cause: str, hint: str) -> NoReturn:
        raise JsonError(f"not valid JSON: {cause}", hint, *self.source.place(self.at))
