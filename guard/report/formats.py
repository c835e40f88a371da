"""The table of output formats. A new format is a module with a `render`, and a name here."""

from importlib import import_module

from guard.core.console import write
from guard.core.findings import Report

FORMATS = {
    "text": "guard.report.text",
    "json": "guard.report.json_format",
    "github": "guard.report.github",
    "sarif": "guard.report.sarif",
}


def show_as(form: str, report: Report) -> None:
    write(import_module(FORMATS[form]).render(report))


def show_if_any(report: Report) -> int:
    """A hook that has nothing to say says nothing. Returns the exit code."""
    if not report.is_empty:
        show_as("text", report)
    return report.exit_code
