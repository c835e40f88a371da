"""A name for the installed code, under which its results can be kept."""

import os
import sys
import zlib
from collections.abc import Iterator
from importlib.machinery import PathFinder

import guard

_PARSERS = ("yaml", "pyromark", "pathspec", "jsonschema", "referencing")


def code_stamp() -> str:
    """Changes with any module of guard, with a parser and with Python, whatever their version numbers say."""
    facts = [sys.version]
    for path in (*sorted(_modules(os.path.dirname(guard.__file__))), *_parsers()):
        stat = os.stat(path)
        facts.append(f"{path} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}")
    return f"{zlib.crc32(ascii(facts).encode()):x}"


def _modules(folder: str) -> Iterator[str]:
    for child in os.scandir(folder):
        if child.name.endswith(".py"):
            yield child.path
        elif child.name != "__pycache__" and child.is_dir():
            yield from _modules(child.path)


def _parsers() -> Iterator[str]:
    """Found without importing them, which is the time that a cache is there to save."""
    for name in _PARSERS:
        spec = PathFinder.find_spec(name)
        if spec and spec.origin:
            yield spec.origin
