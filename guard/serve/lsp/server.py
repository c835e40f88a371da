"""The protocol's methods, on standard input and output."""

import asyncio
import sys

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from guard import __version__
from guard.engine.options import Options
from guard.serve.lsp import answers
from guard.serve.lsp.session import Session

_PAUSE = 0.4  # seconds between looks at the disk, and at the files that wait for a check


def serve(options: Options) -> int:
    """Returns the exit code, which the protocol wants to be 1 if the editor left without asking for a shutdown."""
    # pygls applies partial changes by Python's idea of a line, which is not the protocol's, so its text is not used.
    server = LanguageServer("guard", __version__, types.TextDocumentSyncKind.Full)
    session = Session(server, options)
    _follow_files(server, session)
    _answer_requests(server, session)
    exit_code = 1

    @server.feature(types.SHUTDOWN)
    def shut_down(_: None) -> None:
        nonlocal exit_code
        exit_code = 0
        session.files.clear()

    # Streams of its own: pygls closes its output, and a forked worker closes sys.stdin, which a reader would lock.
    with (
        open(sys.stdin.fileno(), "rb", closefd=False) as requests,
        open(sys.stdout.fileno(), "wb", closefd=False) as replies,
    ):
        server.start_io(requests, replies)
    return exit_code


def _follow_files(server: LanguageServer, session: Session) -> None:
    def tick() -> None:
        asyncio.get_running_loop().call_later(_PAUSE, tick)
        session.catch_up()

    @server.feature(types.INITIALIZE)
    def initialize(_: types.InitializeParams) -> None:
        tick()

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: types.DidOpenTextDocumentParams) -> None:
        session.open(params.text_document)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: types.DidChangeTextDocumentParams) -> None:
        session.change(params)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: types.DidSaveTextDocumentParams) -> None:
        session.refresh(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: types.DidCloseTextDocumentParams) -> None:
        session.close(params.text_document.uri)


def _answer_requests(server: LanguageServer, session: Session) -> None:
    @server.feature(types.TEXT_DOCUMENT_HOVER)
    def hover(params: types.HoverParams) -> types.Hover | None:
        file = session.current(params.text_document.uri)
        if not file:
            return None
        return answers.hover(answers.on_lines(file.findings, params.position.line, params.position.line))

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([answers.QUICK_FIX, answers.FIX_ALL]))
    def code_action(params: types.CodeActionParams) -> list[types.CodeAction]:
        file = session.current(params.text_document.uri)
        if not file:
            return []
        document = file.document
        near = answers.on_lines(file.findings, params.range.start.line, params.range.end.line)
        fixable = [finding for finding in file.findings if finding.edits]
        kinds = tuple(params.context.only or [answers.QUICK_FIX])
        actions: list[types.CodeAction] = []
        if answers.QUICK_FIX.startswith(kinds):
            actions += answers.quick_fixes(document, near)
        offers_all = bool(actions) and len(fixable) > 1 and not params.context.only
        if offers_all or answers.FIX_ALL.startswith(kinds):
            actions += answers.fix_all(document, fixable, lambda data: file.project.findings(document, data))
        return actions

    @server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=[" ", "["]))
    def completion(params: types.CompletionParams) -> list[types.CompletionItem]:
        file = session.files.get(params.text_document.uri)
        if not file or not file.project.is_plan(file.document):
            return []
        return list(answers.completions(file.document, params.position))
