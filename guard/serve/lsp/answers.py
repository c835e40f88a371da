"""Findings and suggestions in the protocol's forms."""

import re
import string
from collections.abc import Callable, Iterator

from lsprotocol import types

from guard.core.edits import edited
from guard.core.findings import Finding
from guard.core.rule import ERROR
from guard.core.source import Source
from guard.core.text import encode, printable
from guard.engine.fixing import ROUNDS
from guard.report import explanations
from guard.serve.lsp.completion import suggestions
from guard.serve.lsp.documents import Document

QUICK_FIX = types.CodeActionKind.QuickFix
FIX_ALL = types.CodeActionKind.SourceFixAll


def diagnostic(document: Document, finding: Finding) -> types.Diagnostic:
    severity = types.DiagnosticSeverity.Warning
    if finding.severity == ERROR:
        severity = types.DiagnosticSeverity.Error
    message = "\n".join(printable(part) for part in (finding.message, finding.hint) if part)
    place = document.range_at(finding.line, finding.column)
    return types.Diagnostic(place, message, severity, code=finding.rule.id, source="guard")


def on_lines(findings: list[Finding], first: int, last: int) -> list[Finding]:
    """The lines count from 0."""
    return [finding for finding in findings if first < (finding.line or 1) <= last + 1]


def hover(findings: list[Finding]) -> types.Hover | None:
    """Only guard's own words are shown, so nothing of the user's is taken for Markdown."""
    rules = dict.fromkeys(finding.rule for finding in findings)
    if not rules:
        return None
    texts = [f"**{rule.id}** ({explanations.level(rule)})\n\n{explanations.explanation(rule)}" for rule in rules]
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, "\n\n---\n\n".join(texts)))


def quick_fixes(document: Document, findings: list[Finding]) -> Iterator[types.CodeAction]:
    for finding in findings:
        if finding.edits and all(map(document.can_apply, finding.edits)):
            edits = [document.text_edit(edit) for edit in sorted(set(finding.edits))]
            yield types.CodeAction(
                title=printable(f"Fix {finding.rule.id}: {finding.hint}"),
                kind=QUICK_FIX,
                diagnostics=[diagnostic(document, finding)],
                is_preferred=True,
                edit=types.WorkspaceEdit(changes={document.uri: edits}),
            )


def fix_all(
    document: Document, findings: list[Finding], check: Callable[[bytes], list[Finding]]
) -> Iterator[types.CodeAction]:
    """What `--fix` would make of the whole file."""
    data = document.data
    for _ in range(ROUNDS):
        edits = [edit for finding in findings for edit in finding.edits if document.can_apply(edit)]
        if not edits:
            break
        data = encode(edited(Source(data.decode()), edits))
        findings = check(data)
    if data != document.data:
        edit = types.WorkspaceEdit(changes={document.uri: [document.rewritten(data.decode())]})
        yield types.CodeAction(title="Fix all that guard can in this file", kind=FIX_ALL, edit=edit)


def completions(document: Document, position: types.Position) -> Iterator[types.CompletionItem]:
    lines = re.split(r"\r\n?|\n", document.source.text)
    if position.line >= len(lines):
        return
    before = document.text_before(position)
    typed = before.rstrip(string.ascii_letters + string.digits + "_-")
    if before[len(typed) :].startswith("-") or typed.endswith(":"):
        return  # YAML wants a space after a list's dash and after a key
    word = document.span(position.line + 1, len(typed) + 1, len(before) - len(typed))
    for order, suggestion in enumerate(suggestions(lines, position.line, typed)):
        kind = types.CompletionItemKind.Value
        if suggestion.is_field:
            kind = types.CompletionItemKind.Field
        yield types.CompletionItem(
            label=suggestion.label,
            kind=kind,
            detail=suggestion.about,
            sort_text=f"{order:06}",
            text_edit=types.TextEdit(word, suggestion.text),
        )
