"""From problems to findings: the config's levels, the files' own comments, and each finding's source line."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

from guard.config.model import Config
from guard.core.findings import Finding, in_order
from guard.core.rule import ERROR, OFF, Problem
from guard.core.source import Source
from guard.core.text import decode
from guard.repo.snapshots.snapshot import Snapshot

_COMMENT = r"\s*(?:#|//|<!--)\s*guard:\s*ignore\s(.*)"
_MAX_SIZE = 16 << 20  # of the largest file that any guard reads

# Gives the text of those of these paths that have one, each with its path.
SourceReader = Callable[[set[str]], Iterable[tuple[str, Source]]]


def judge(problems: Iterable[Problem], config: Config, strict: bool, read: SourceReader) -> list[Finding]:
    """The files are read one at a time, since all of a large library may have findings."""
    findings = []
    on_lines: dict[str, list[Finding]] = defaultdict(list)
    for problem in problems:
        severity = _severity(problem, config, strict)
        if severity == OFF:
            continue
        if problem.line:
            on_lines[problem.path].append(_finding(problem, severity, strict))
        else:
            findings.append(_finding(problem, severity, strict))
    for path, source in read(set(on_lines)):
        findings += _with_lines(on_lines.pop(path, ()), source, config)
    for unread in on_lines.values():
        findings += unread
    return in_order(findings)


def sources_in(snapshot: Snapshot) -> SourceReader:
    def read(paths: set[str]) -> Iterator[tuple[str, Source]]:
        entries = filter(None, map(snapshot.get, sorted(paths)))
        for entry, data in snapshot.read(entries, _MAX_SIZE):
            if data and b"\0" not in data[:4]:  # UTF-16 has no line to show
                yield entry.path, Source(decode(data))

    return read


def _with_lines(findings: Iterable[Finding], source: Source, config: Config) -> Iterator[Finding]:
    """Without those that a comment silences."""
    silenced_on = cache(partial(_silenced_rules, source))
    for finding in findings:
        assert finding.line
        may_silence = config.ignore_comments and not finding.rule.mandatory
        if not (may_silence and finding.rule.id in silenced_on(finding.line)):
            yield finding._replace(source_line=source.line(finding.line))


def _severity(problem: Problem, config: Config, strict: bool) -> str:
    rule = problem.rule
    if config.levels and not rule.mandatory:
        configured = config.level(rule.id, problem.path, rule.on_folders)
        if configured:
            return configured
    if rule.strict_only and not strict:
        return OFF
    return problem.severity or rule.severity


def _finding(problem: Problem, severity: str, strict: bool) -> Finding:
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
        source_line=None,
    )


def _silenced_rules(source: Source, line: int) -> set[str]:
    """Several such comments may stand above one line."""
    rule_ids: set[str] = set()
    for above in range(line - 1, 0, -1):
        text = source.line(above)
        if "guard:" not in text:
            break
        comment = re.fullmatch(_COMMENT, text)
        if not comment:
            break
        rule_ids.update(re.split(r"[\s,]|-->", comment[1]))
    return rule_ids
