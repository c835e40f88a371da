"""A team's JSON Schema for frontmatter. It may refer to other files of the snapshot, and never to the network."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urljoin

import jsonschema
from jsonschema.exceptions import best_match
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from guard.core import jsonfile, yamlfile
from guard.core.errors import ConfigError, UsageError
from guard.core.nodes import Node
from guard.core.rule import Problem
from guard.core.source import Source, UnreadableError
from guard.core.text import quoted, shorten
from guard.repo.snapshots.snapshot import Snapshot
from guard.skills.find import MAX_SIZE
from guard.skills.rules.policy import POLICY

_ROOT = "file:///"  # stands for the snapshot's root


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
        self._registry: Registry[Any] = Registry()  # it has no way to retrieve anything
        self._references: list[tuple[_Document, Node, str]] = []
        document = self._read(path)
        if document is None:
            hint = "Mend the path, or add the file to git."
            raise UsageError(f"{place}: the schema {quoted(path)} is not among the files that are checked. {hint}")
        self._kind = _validator_for(document.root.plain())
        self._add(document)
        self._check_references()
        uri = _ROOT + quote(path)
        self._validator = self._kind({"$ref": uri}, registry=self._registry)
        self._keys: set[str] = set()
        self._key_patterns: set[str] = set()
        self._collect_keys({"$ref": uri}, self._registry.resolver(), set())

    def names(self, key: str) -> bool:
        return key in self._keys or any(re.search(pattern, key) for pattern in self._key_patterns)

    def breaches(self, root: Node, head: Source) -> Iterator[Problem]:
        try:
            errors = list(self._validator.iter_errors(root.plain() or {}))
        except RecursionError:
            raise UsageError(f"{self._path}: the schema refers to itself without end. Mend its `$ref`.") from None
        for error in errors:
            nearest = best_match([error])
            subject = ".".join(map(str, nearest.absolute_path))
            said = nearest.message.replace(repr(nearest.instance), shorten(repr(nearest.instance), 40))
            message = f"{quoted(subject) if subject else 'the frontmatter'} breaks {self._path}: {shorten(said, 300)}"
            place = head.place(_node_at(root, nearest.absolute_path).start)
            yield Problem(POLICY, message, "Change it as the schema asks.", *place)

    def _read(self, path: str) -> _Document | None:
        entry = self._snapshot.get(self._snapshot.resolve(path) or "")
        if entry is None or not entry.is_file:
            return None
        data = self._snapshot.read_one(entry, MAX_SIZE)
        try:
            if data is None:
                raise UnreadableError("the schema is larger than the limit of 4 MiB", "Shorten it.")
            source = Source.from_bytes(data)
            if path.endswith((".yaml", ".yml")):
                return _Document(path, source, yamlfile.load(source).root)
            return _Document(path, source, jsonfile.load(source))
        except UnreadableError as error:
            raise ConfigError(path, error.line, error.column, error.message, error.hint) from None

    def _add(self, document: _Document) -> None:
        """Registers the document, and the files that it refers to."""
        contents = document.root.plain()
        try:
            _validator_for(contents).check_schema(contents)
        except jsonschema.SchemaError as error:
            message = f"this is not a valid JSON Schema: {shorten(error.message, 200)}"
            raise document.error(_node_at(document.root, error.absolute_path), message, "Mend it.") from None
        if isinstance(contents, dict):
            contents.pop("$id", None)  # the web address under which it is published, while its neighbours lie here
        uri = _ROOT + quote(document.path)
        resource = Resource.from_contents(contents, DRAFT202012)
        self._registry = self._registry.with_resource(uri, resource)
        nodes = {node.text: node for node in document.root.scalars()}
        for reference in _references(resource):
            target = urljoin(uri, reference)
            self._references.append((document, nodes[reference], target))
            file = target.partition("#")[0]
            if file.startswith(_ROOT) and file not in self._registry:
                other = self._read(unquote(file.removeprefix(_ROOT)))
                if other:
                    self._add(other)

    def _check_references(self) -> None:
        for document, node, target in self._references:
            try:
                self._registry.resolver().lookup(target)
            except Unresolvable:
                message = f"{quoted(node.text)} leads to nothing in the repository"
                hint = "guard fetches nothing: copy the schema in, and refer to it by a relative path."
                raise document.error(node, message, hint) from None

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


def _validator_for(contents: Any) -> Any:
    if isinstance(contents, dict) and isinstance(contents.get("$schema"), str):
        return jsonschema.validators.validator_for(contents, jsonschema.Draft202012Validator)
    return jsonschema.Draft202012Validator


def _references(resource: Resource[Any]) -> Iterator[str]:
    if isinstance(resource.contents, dict) and "$ref" in resource.contents:
        yield resource.contents["$ref"]
    for part in resource.subresources():
        yield from _references(part)


def _node_at(node: Node, steps: Iterable[str | int]) -> Node:
    for step in steps:
        if isinstance(step, int):
            node = node.items[step]
        else:
            _, node = node.pairs[step]
    return node
