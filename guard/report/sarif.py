"""SARIF 2.1.0, for code scanning."""

import json
import re
from typing import Any
from urllib.parse import quote

from guard import __version__
from guard.core.findings import Finding, Report
from guard.core.rule import Rule
from guard.core.text import encode, printable
from guard.report.explanations import explanation, summary


def render(report: Report) -> str:
    return json.dumps(_log(report), indent=2) + "\n"


def _log(report: Report) -> dict[str, Any]:
    used = sorted({finding.rule for finding in report.findings}, key=lambda rule: rule.id)
    driver = {"name": "guard", "version": __version__, "rules": list(map(_rule, used))}
    results = [_result(finding, used.index(finding.rule)) for finding in report.findings]
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}],
    }


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.id,
        "shortDescription": {"text": summary(rule)},
        "fullDescription": {"text": summary(rule)},
        "help": {"text": explanation(rule), "markdown": explanation(rule)},
        "defaultConfiguration": {"level": rule.severity},
    }


def _result(finding: Finding, rule_index: int) -> dict[str, Any]:
    location = {
        "artifactLocation": {"uri": quote(encode(finding.path)), "uriBaseId": "%SRCROOT%"},
        # GitHub needs a region, even for a finding about a whole path.
        "region": {"startLine": finding.line or 1, "startColumn": finding.column or 1},
    }
    # In a SARIF message, `[text](target)` is a link and `{0}` is a placeholder.
    text = re.sub(r"[\[\]]", r"\\\g<0>", printable(f"{finding.message}. {finding.hint}"))
    return {
        "ruleId": finding.rule.id,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": {"text": re.sub(r"[{}]", r"\g<0>\g<0>", text)},
        "locations": [{"physicalLocation": location}],
    }
