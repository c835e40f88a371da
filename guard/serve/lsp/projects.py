"""Checking the open files of one repository or plain folder, on a snapshot that is kept while the disk is unchanged."""

import os
from typing import Any, NamedTuple

from guard.config.model import Config
from guard.config.plan_files import may_be_plan
from guard.core.errors import ConfigError, GuardError, reason
from guard.core.files import relative_to
from guard.core.findings import Finding
from guard.core.paths import is_within
from guard.core.rule import ERROR, Problem, Rule
from guard.engine import checking, scopes
from guard.engine.judging import judge
from guard.engine.options import Options
from guard.engine.places import place_of
from guard.repo.scope import Scope
from guard.repo.snapshots.snapshot import Snapshot
from guard.serve.lsp.documents import Document
from guard.serve.lsp.watching import Watch, Watched

# A command ends with exit code 2 or 3 for these. An editor shows them as it shows any finding.
_BAD_CONFIG = Rule("config", ERROR, "The config cannot be used, so guard checks nothing until it is mended.")
_NOT_CHECKED = Rule("not-checked", ERROR, "guard could not check this file, so it may have faults that are not shown.")


class _Learnt(NamedTuple):
    """What checks of one file have worked out from the others. It holds while their unsaved texts stay the same."""

    other_texts: dict[str, bytes]
    kept: dict[str, Any]


class _Kept(NamedTuple):
    tree: Snapshot
    watch: Watch
    by_path: dict[str, _Learnt]


class Project:
    def __init__(self, root: str, options: Options) -> None:
        self.root = root
        self.documents: list[Document] = []
        self._options = options
        self._kept: _Kept | None = None
        self._config = Config()  # the last that could be read

    def forget(self) -> None:
        """The next check takes a new snapshot."""
        self._kept = None

    def sweep(self) -> None:
        if self._kept:
            self._kept.watch.sweep()

    def has_changed(self) -> bool:
        return self._kept is not None and self._kept.watch.has_changed()

    def is_plan(self, document: Document) -> bool:
        return may_be_plan(self._path(document), document.data, self._config)

    def findings(self, document: Document, data: bytes) -> list[Finding]:
        """Those of the document if it held `data`. A failure to check is a finding too."""
        path = self._path(document)
        try:
            return self._check(path, data)
        except Exception as error:
            return [_failure(error, path)]

    def _path(self, document: Document) -> str:
        return relative_to(self.root, document.file) or ""

    def _check(self, path: str, data: bytes) -> list[Finding]:
        texts = {self._path(document): document.data for document in self.documents}
        texts[path] = data
        if not self._kept or self.has_changed():
            self._kept = self._snapshot(list(texts))
        findings = self._check_on(self._kept, path, texts)
        if self._kept.watch.is_late:
            self._kept = self._snapshot(list(texts))
            findings = self._check_on(self._kept, path, texts)
        return findings

    def _snapshot(self, paths: list[str]) -> _Kept:
        watch = Watch(self.root)
        place = place_of(os.path.join(self.root, paths[0]), self.root)._replace(named=paths)
        if place.root != self.root:
            raise GuardError(f"it now belongs to the repository {place.root}; close it and open it again")
        if place.repo:
            watch.add_alone(os.path.join(place.repo.git_dir, "index"))
        if self._options.loader.file:
            watch.add_alone(os.path.abspath(self._options.loader.file))
        watch.add(".gitignore")
        return _Kept(scopes.on_disk(place).snapshot, watch, {})

    def _check_on(self, kept: _Kept, path: str, texts: dict[str, bytes]) -> list[Finding]:
        scope = Scope(Watched(kept.tree, texts, kept.watch), [path])
        context = checking.context_for(scope, self._options)
        self._config = context.config
        others = {other: text for other, text in texts.items() if other != path}
        if path not in kept.by_path or kept.by_path[path].other_texts != others:
            kept.by_path[path] = _Learnt(others, {})
        context.kept = kept.by_path[path].kept
        report = checking.run_guards(context, self._options.only)
        # A finding about a whole folder, such as a skill that differs from the lock, is shown in its files.
        return [finding for finding in report.findings if is_within(path, finding.path)]


def _failure(error: Exception, path: str) -> Finding:
    if isinstance(error, ConfigError) and error.path == path:
        return _finding(Problem(_BAD_CONFIG, error.message, error.hint, error.line, error.column, path=path))
    cause = reason(error)
    if not isinstance(error, GuardError | OSError):
        cause = f"this is a bug: {error!r}"
    return _finding(Problem(_NOT_CHECKED, f"guard could not check this file: {cause}", "", path=path))


def _finding(problem: Problem) -> Finding:
    """No config can have a say, since there may be none that works."""
    [finding] = judge([problem], Config(), strict=False, read=lambda _: ())
    return finding
