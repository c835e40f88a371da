"""The files that an editor has open, and when each is checked."""

import os
from contextlib import suppress

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from guard.config.plan_files import YAML_SUFFIXES
from guard.core.errors import GuardError
from guard.core.files import relative_to
from guard.core.findings import Finding
from guard.engine.options import Options
from guard.engine.places import place_of
from guard.serve.lsp.answers import diagnostic
from guard.serve.lsp.documents import Document
from guard.serve.lsp.projects import Project

_SUFFIXES = (".md", ".json", *YAML_SUFFIXES)
_LARGE = 100_000  # characters, beyond which checking at every keystroke could fall behind a typist


class OpenFile:
    def __init__(self, document: Document, project: Project) -> None:
        self.document = document
        self.project = project
        self.findings: list[Finding] = []
        self.is_due = True  # whether the findings may be out of date


class Session:
    def __init__(self, server: LanguageServer, options: Options) -> None:
        self.files: dict[str, OpenFile] = {}
        self._server = server
        self._options = options

    def open(self, item: types.TextDocumentItem) -> None:
        path = to_fs_path(item.uri)
        if not path or "\0" in path or not path.lower().endswith(_SUFFIXES) or "/.git/" in item.uri:
            return
        document = Document(item, os.path.realpath(path), self._server.workspace.position_codec)
        self._leave(item.uri)
        project = self._project_for(document.file)
        project.documents.append(document)
        self.files[item.uri] = OpenFile(document, project)
        self.refresh(item.uri)

    def change(self, params: types.DidChangeTextDocumentParams) -> None:
        """The project's other files may depend on this one. They, and a large file, wait for `catch_up`."""
        file = self.files.get(params.text_document.uri)
        if not file:
            return
        for change in params.content_changes:
            file.document.apply(change)
        file.document.version = params.text_document.version
        self._mark_due(file.project)
        if len(file.document.source.text) < _LARGE:
            self.check(file)

    def refresh(self, uri: str) -> None:
        """Checks the file on a new snapshot."""
        file = self.files.get(uri)
        if not file:
            return
        file.project.forget()
        self._mark_due(file.project)
        self.check(file)

    def close(self, uri: str) -> None:
        if uri in self.files:
            self._leave(uri)
            self._server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))

    def current(self, uri: str) -> OpenFile | None:
        """The file, with findings that fit its text."""
        file = self.files.get(uri)
        if file and file.is_due:
            self.check(file)
        return file

    def check(self, file: OpenFile) -> None:
        document = file.document
        document.note_encoding()
        if file.project.has_changed():
            self._mark_due(file.project)
        file.findings = file.project.findings(document, document.data)
        file.is_due = False
        diagnostics = [diagnostic(document, finding) for finding in file.findings]
        params = types.PublishDiagnosticsParams(document.uri, diagnostics, document.version)
        self._server.text_document_publish_diagnostics(params)

    def catch_up(self) -> None:
        """Checks the files that an edit elsewhere, in the editor or on disk, may have made wrong or right."""
        for project in self._projects().values():
            project.sweep()
            if project.has_changed():
                self._mark_due(project)
        for uri in self.files:
            self.current(uri)

    def _mark_due(self, project: Project) -> None:
        for file in self.files.values():
            if file.project is project:
                file.is_due = True

    def _leave(self, uri: str) -> None:
        file = self.files.pop(uri, None)
        if file:
            file.project.documents.remove(file.document)
            self._mark_due(file.project)

    def _projects(self) -> dict[str, Project]:
        return {file.project.root: file.project for file in self.files.values()}

    def _project_for(self, file: str) -> Project:
        root = os.path.dirname(file)
        with suppress(GuardError, OSError):  # the check fails in the same way, and says so
            root = place_of(file, self._workspace_of(file)).root
        return self._projects().get(root) or Project(root, self._options)

    def _workspace_of(self, file: str) -> str:
        """The editor's folder that holds the file, if any does. Outside git it stands in for the repository."""
        workspace = self._server.workspace
        named = [to_fs_path(uri) for uri in workspace.folders] + [workspace.root_path]
        folders = [os.path.realpath(folder) for folder in named if folder]
        return max((folder for folder in folders if relative_to(folder, file)), key=len, default=file)
