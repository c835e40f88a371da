"""A team's JSON Schema for frontmatter. It may refer to other files of the snapshot, and never to the network."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urljoin

import jsonschema
from jsonschema.exceptions import best_match
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import specification_with

from guard.core import jsonfile, yamlfile
from guard.core.errors import ConfigError, UsageError
from guard.core.nodes import STRING, Node
from guard.core.paths import folder_of
from guard.core.rule import Problem
from guard.core.source import Source, UnreadableError
from guard.core.text import quoted, shorten
from guard.repo.snapshots.snapshot import Snapshot
from guard.skills.find import MAX_SIZE
from guard.skills.rules.policy import POLICY

_REFERENCE_KEYS = ("$ref", "$dynamicRef")
_RELATIVE_FILE = r"[^#:/][^#:]*(?=#|$)"


class _Document(NamedTuple):
    path: str
    source: Source
    root: Node

    def error(self, node: Node, message: str, hint: str) -> ConfigError:
        return ConfigError(self.path, *self.source.place(node.start), message, hint)


class Schema:
    """`place` is where the config names it. Raises UsageError for any fault, whether or not a skill would meet it."""

    def __init__(self, snapshot: Snapshot, path: str, place: str) -> None:
        self._snapshot = snapshot
        self._path = path
        self.texts: dict[str, str] = {}  # of all the files that make it up, by path
        document = _read(snapshot, path)
        if document is None:
            hint = "Mend the path, or add the file to git."
            raise UsageError(f"{place}: the schema {quoted(path)} is not among the files that are checked. {hint}")
        self._kind = _kind_of(document.root.plain(), jsonschema.Draft202012Validator)
        self._dialect = specification_with(self._kind.ID_OF(self._kind.META_SCHEMA))
        self._registry: Registry[Any] = Registry()  # it has no way to retrieve anything
        self._written: dict[str, tuple[_Document, Node]] = {}  # where each reference stands
        start = {"$ref": "file:///" + quote(path)}
        self._add(document, start["$ref"], set())
        self._check_references(start, self._registry.resolver(), set())
        self._validator = self._kind(start, registry=self._registry)
        self._keys: set[str] = set()
        self._key_patterns: set[str] = set()
        self._collect_keys(start, self._registry.resolver(), set())

    def names(self, key: str) -> bool:
        return key in self._keys or any(re.search(pattern, key) for pattern in self._key_patterns)

    def breaches(self, root: Node, head: Source) -> Iterator[Problem]:
        try:
            errors = list(self._validator.iter_errors(root.plain() or {}))
        except RecursionError:
            raise UsageError(f"{self._path}: the schema refers to itself without end. Mend its `$ref`.") from None
        except (ValueError, OverflowError):  # as `multipleOf` raises them
            message = f"the frontmatter holds `.nan`, `.inf` or a huge number, which {self._path} cannot judge"
            yield Problem(POLICY, message, "Write an ordinary number.", 1, 1)
            return
        for error in errors:
            nearest = best_match([error])
            subject = "the frontmatter"
            if nearest.absolute_path:
                subject = quoted(".".join(map(str, nearest.absolute_path)))
            said = nearest.message.replace(repr(nearest.instance), shorten(repr(nearest.instance), 40))
            message = f"{subject} breaks {self._path}: {shorten(said, 300)}"
            place = head.place(_node_at(root, nearest.absolute_path).start)
            yield Problem(POLICY, message, "Change it as the schema asks.", *place)

    def _add(self, document: _Document, uri: str, above: set[str]) -> None:
        """Registers the document, and the files beside it that it refers to, under the addresses that it uses."""
        self.texts[document.path] = document.source.text
        contents = document.root.plain()
        try:
            _kind_of(contents, self._kind).check_schema(contents)
        except jsonschema.SchemaError as error:
            message = f"this is not a valid JSON Schema: {shorten(error.message, 200)}"
            raise document.error(_node_at(document.root, error.absolute_path), message, "Mend it.") from None
        resource = Resource.from_contents(contents, self._dialect)
        self._registry = self._registry.with_resource(uri, resource)
        for node in _references(document.root):
            self._written[node.text] = document, node
            file = re.match(_RELATIVE_FILE, node.text)
            if not file:
                continue
            path = posixpath.normpath(posixpath.join(folder_of(document.path), unquote(file[0])))
            addresses = {urljoin(uri, file[0]), urljoin(urljoin(uri, resource.id()), file[0])}
            for address in addresses:
                if address in self._registry or path in above:
                    continue
                other = _read(self._snapshot, path)
                if other:
                    self._add(other, address, above | {path})

    def _check_references(self, schema: Any, resolver: Any, seen: set[int]) -> None:
        if not isinstance(schema, dict) or id(schema) in seen:
            return
        seen.add(id(schema))
        for key in schema.keys() & _REFERENCE_KEYS:
            try:
                resolved = resolver.lookup(schema[key])
                if id(resolved.contents) not in seen:
                    _kind_of(resolved.contents, self._kind).check_schema(resolved.contents)
            except (Unresolvable, jsonschema.SchemaError, ValueError, TypeError, AttributeError):
                raise self._dead(schema[key]) from None
            self._check_references(resolved.contents, resolved.resolver, seen)
        for part in Resource.from_contents(schema, self._dialect).subresources():
            self._check_references(part.contents, resolver.in_subresource(part), seen)

    def _dead(self, reference: object) -> UsageError:
        message = f"{quoted(str(reference))} leads to no schema in the repository"
        hint = "guard fetches nothing, so refer to another file by its relative path."
        if not isinstance(reference, str):
            return UsageError(f"{self._path}: {message}. {hint}")
        document, node = self._written[reference]
        return document.error(node, message, hint)

    def _collect_keys(self, schema: Any, resolver: Any, seen: set[int]) -> None:
        """Of the schemas that apply to the frontmatter itself, as opposed to one of its values."""
        if not isinstance(schema, dict) or id(schema) in seen:
            return
        seen.add(id(schema))
        self._keys.update(schema.get("properties", ()), schema.get("required", ()))
        self._key_patterns.update(schema.get("patternProperties", ()))
        if "$ref" in schema:
            resolved = resolver.lookup(schema["$ref"])
            self._collect_keys(resolved.contents, resolved.resolver, seen)
        parts = [schema.get(word) for word in ("if", "then", "else")]
        for word in ("allOf", "anyOf", "oneOf"):
            parts += schema.get(word, ())
        for part in parts:
            self._collect_keys(part, resolver, seen)


def _read(snapshot: Snapshot, path: str) -> _Document | None:
    entry = snapshot.file_at(path)
    if entry is None:
        return None
    data = snapshot.read_one(entry, MAX_SIZE)
    if data is None:
        raise ConfigError(path, 1, 1, "the schema is larger than the limit of 4 MiB", "Shorten it.")
    try:
        source = Source.from_bytes(data)
        if path.endswith((".yaml", ".yml")):
            return _Document(path, source, yamlfile.load(source).root)
        return _Document(path, source, jsonfile.load(source))
    except UnreadableError as error:
        raise ConfigError(path, error.line, error.column, error.message, error.hint) from None


def _kind_of(schema: Any, default: Any) -> Any:
    """The class that validates by the draft which the schema names."""
    if isinstance(schema, dict) and isinstance(schema.get("$schema"), str):
        return jsonschema.validators.validator_for(schema, default)
    return default


def _references(node: Node) -> Iterator[Node]:
    for key, (_, value) in node.pairs.items():
        if key in _REFERENCE_KEYS and value.kind is STRING:
            yield value
        yield from _references(value)
    for item in node.items:
        yield from _references(item)


def _node_at(node: Node, steps: Iterable[str | int]) -> Node:
    for step in steps:
        if isinstance(step, int):
            node = node.items[step]
        else:
            _, node = node.pairs[step]
    return node
