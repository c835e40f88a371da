"""A report in each of the output formats."""

from guard.console import write, write_json
from guard.findings import Report

FORMATS = ("text", "json", "github", "sarif")


def show_as(form: str, report: Report) -> None:
    if form == "text":
        from guard.report.text import show

        show(report)
    elif form == "github":
        from guard.report.github import render

        write(render(report))
    elif form == "sarif":
        from guard.report.sarif import to_sarif

        write_json(to_sarif(report))
    else:
        write_json(_to_json(report))


def show_if_any(report: Report) -> int:
    """A hook that has nothing to say says nothing. Returns the exit code."""
    if report.findings or report.skills or report.plans:
        show_as("text", report)
    return report.exit_code


def _to_json(report: Report) -> dict[str, object]:
    """Spelled out apart from the internal types, because users' scripts rely on it."""
    fields = ("rule", "severity", "path", "line", "column", "message", "hint")
    return {
        "version": 1,
        "checked": {"skills": report.skills, "plans": report.plans},
        "findings": [{field: getattr(finding, field) for field in fields} for finding in report.findings],
    }
