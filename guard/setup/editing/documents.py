"""A hook manager's config in YAML, JSON or TOML: its data, and additions that leave every other byte alone."""

import copy
import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import tomlkit
import yaml
from tomlkit.exceptions import TOMLKitError

from guard.core import yamlfile
from guard.core.errors import UsageError
from guard.core.source import BOM, Source, UnreadableError
from guard.core.text import encode, ended
from guard.setup.editing import yaml_text
from guard.setup.editing.change import Change
from guard.setup.site import Site

# Comments and tabs. A string is kept, so that a `//` inside one is passed over, and so is whatever is never closed.
_JSON_EXTRAS = r"""(?sx) //[^\n]* | /\*.*?\*/ | \t | (?P<kept> "(?:[^"\\]|\\.)*"? | /\*.* )"""


class Addition(NamedTuple):
    """`value` goes at `keys`, with any mapping on the way that is missing. A list is added to the list there."""

    keys: Sequence[str | int]
    value: Any


class UnreadableConfigError(UsageError):
    def __init__(self, path: str, message: str) -> None:
        super().__init__(message)
        self.path = path


class _ShapeError(Exception):
    """Something else stands where an addition belongs."""


class Document:
    def __init__(self, site: Site, path: str) -> None:
        self.path = path
        self.text = site.read(path)
        name = site.shown(path)
        try:
            self.data = mapping(self._parse(Source.from_bytes(encode(self.text)).text))
        except UnreadableError as error:
            raise UnreadableConfigError(path, f"{name}:{error.line}:{error.column}: {error.message}") from None
        except TOMLKitError as error:
            raise UnreadableConfigError(path, f"{name}: not valid TOML: {error}") from None

    def _parse(self, text: str) -> Any:
        if self.path.endswith(".toml"):
            return tomlkit.parse(text).unwrap()
        return yamlfile.load(Source(self._as_yaml(text))).root.plain()

    def _as_yaml(self, text: str) -> str:
        """JSON is YAML, once its comments and tabs are blanks of the same length."""
        if not self._is_json:
            return text
        return re.sub(_JSON_EXTRAS, _blanked, text)

    @property
    def _is_json(self) -> bool:
        return self.path.endswith((".json", ".jsonc"))

    def adding(self, additions: Sequence[Addition]) -> Change:
        """The edit is read back. If it means more than it should, as with a YAML alias, it is left to the user."""
        wanted = copy.deepcopy(self.data)
        text = self.text.removeprefix(BOM)
        mark = self.text.removesuffix(text)
        try:
            for addition in additions:
                _add(wanted, addition)
                text = self._added(text, addition)
            if self._parse(text) == wanted:
                return Change(self.path, self.text, mark + text)
        except (UnreadableError, TOMLKitError, _ShapeError):
            pass
        return Change(self.path, self.text, self._alone(additions), by_hand=True)

    def _added(self, text: str, addition: Addition) -> str:
        if self.path.endswith(".toml"):
            document = tomlkit.parse(ended(text))  # or tomlkit would go on in the last line
            _add(document, addition)
            new = document.as_string()
        else:
            root = yamlfile.load(Source(self._as_yaml(text))).root
            new = yaml_text.added(text, root, addition.keys, addition.value)
        if text.count("\r\n") == text.count("\n") > 0:
            return re.sub(r"\r?\n", "\r\n", new)
        return new

    def _alone(self, additions: Sequence[Addition]) -> str:
        data: dict[str, Any] = {}
        for addition in additions:
            _add(data, addition)
        if self.path.endswith(".toml"):
            return tomlkit.dumps(data)
        if self._is_json:
            return json.dumps(data, indent=2)
        return yaml.safe_dump(data, sort_keys=False)


def mapping(value: object) -> dict[str, Any]:
    """What a config has where a mapping belongs. The manager itself will complain of anything else."""
    if isinstance(value, dict):
        return value
    return {}


def items(value: object) -> list[Any]:
    if isinstance(value, list):
        return value
    if value is None:
        return []
    return [value]


def _blanked(match: re.Match[str]) -> str:
    if match["kept"]:
        return match[0]
    return re.sub(r"[^\r\n]", " ", match[0])


def _add(data: Any, addition: Addition) -> None:
    for position, key in enumerate(addition.keys):
        if isinstance(key, str) and not isinstance(data, dict):
            raise _ShapeError
        if isinstance(key, str) and data.get(key) is None:
            data[key] = yaml_text.nested(addition.keys[position + 1 :], copy.deepcopy(addition.value))
            return
        data = data[key]
    if not isinstance(data, list):
        raise _ShapeError
    for item in addition.value:
        data.append(item)
