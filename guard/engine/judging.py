"""From problems to findings: the config's levels, the files' own comments, and each finding's source line."""

import re
from collections.abc import Callable, Iterable

from guard.config.model import Config
from guard.core.findings import Finding, in_order
from guard.core.rule import ERROR, OFF, Problem
from guard.core.source import Source
from guard.core.text import decode
from guard.repo.snapshots.snapshot import Snapshot

_COMMENT = r"\s*(?:#|//|<!--)\s*guard:\s*ignore\s(.*)"
_MAX_SIZE = 16 << 20  # of the largest file that any guard reads

SourceReader = Callable[[set[str]], dict[str, Source]]


def judge(problems: Iterable[Problem], config: Config, strict: bool, read: SourceReader) -> list[Finding]:
    shown = []
    for problem in problems:
        severity = _severity(problem, config, strict)
        if severity != OFF:
            shown.append((problem, severity))
    sources = read({problem.path for problem, _ in shown if problem.line})
    findings = []
    for problem, severity in shown:
        source = sources.get(problem.path)
        source_line = None
        if source and problem.line:
            may_silence = config.ignore_comments and not problem.rule.mandatory
            if may_silence and _is_silenced(source, problem.line, problem.rule.id):
                continue
            source_line = source.line(problem.line)
        findings.append(_finding(problem, severity, strict, source_line))
    return in_order(findings)


def sources_in(snapshot: Snapshot) -> SourceReader:
    def read(paths: set[str]) -> dict[str, Source]:
        entries = filter(None, map(snapshot.get, sorted(paths)))
        sources = {}
        for entry, data in snapshot.read(entries, _MAX_SIZE):
            if data and b"\0" not in data[:4]:  # UTF-16 has no line to show
                sources[entry.path] = Source(decode(data))
        return sources

    return read


def _severity(problem: Problem, config: Config, strict: bool) -> str:
    rule = problem.rule
    if config.levels and not rule.mandatory:
        configured = config.level(rule.id, problem.path, rule.on_folders)
        if configured:
            return configured
    if rule.strict_only and not strict:
        return OFF
    return problem.severity or rule.severity


def _finding(problem: Problem, severity: str, strict: bool, source_line: str | None) -> Finding:
    return Finding(
        rule=problem.rule,
        severity=severity,
        path=problem.path,
        line=problem.line,
        column=problem.column,
        message=problem.message,
        hint=problem.hint,
        blocks=severity == ERROR or (strict and not problem.rule.advisory),
        edits=problem.edits,
        source_line=source_line,
    )


def _is_silenced(source: Source, line: int, rule_id: str) -> bool:
    """Several such comments may stand above one line."""
    for above in range(line - 1, 0, -1):
        text = source.line(above)
        if "guard:" not in text:
            return False
        comment = re.fullmatch(_COMMENT, text)
        if not comment:
            return False
        if rule_id in re.split(r"[\s,]|-->", comment[1]):
            return True
    return False
