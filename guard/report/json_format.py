"""JSON, spelled out apart from the internal types because users' scripts rely on it."""

import json

from guard.core.findings import Finding, Report


def render(report: Report) -> str:
    findings = [_finding(finding) for finding in report.findings]
    return json.dumps({"version": 1, "checked": report.checked, "findings": findings}, indent=2) + "\n"


def _finding(finding: Finding) -> dict[str, object]:
    return {
        "rule": finding.rule.id,
        "severity": finding.severity,
        "path": finding.path,
        "line": finding.line,
        "column": finding.column,
        "message": finding.message,
        "hint": finding.hint,
    }
