"""Workflow commands, which GitHub shows as annotations on a pull request."""

from guard.core.findings import Finding, Report
from guard.core.text import printable
from guard.report.text import summary


def render(report: Report) -> str:
    return "".join(line + "\n" for line in (*map(_annotation, report.findings), summary(report)))


def _annotation(finding: Finding) -> str:
    properties = {"file": finding.path, "line": finding.line, "col": finding.column, "title": finding.rule.id}
    listed = ",".join(f"{name}={_escape(str(value), ':,')}" for name, value in properties.items() if value)
    # The log shows only the message, and a deleted file gets no annotation, so the message names the path too.
    message = _escape(f"{printable(finding.path)}: {finding.message}. {finding.hint}", "")
    return f"::{finding.severity} {listed}::{message}"


def _escape(text: str, special: str) -> str:
    return printable(text.translate({ord(char): f"%{ord(char):02X}" for char in "%\r\n" + special}))
