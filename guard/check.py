"""Running the three guards on a scope, and turning their problems into findings."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from guard.config import Config
from guard.findings import ERROR, OFF, Finding, Report
from guard.options import Options
from guard.plans import check as plans
from guard.plans.find import MAX_SIZE, may_be_plan
from guard.repo.scope import Scope
from guard.repo.snapshot import Snapshot
from guard.rule import Raised, Rule
from guard.scratch import check as scratch
from guard.skills.check import SkillCheck
from guard.skills.find import Skills
from guard.source import Source
from guard.text import decode

_COMMENT = r"\s*(?:#|//|<!--)\s*guard:\s*ignore\s(.*)"

SourceReader = Callable[[set[str]], dict[str, Source]]


def check(scope: Scope, options: Options, config: Config | None = None) -> Report:
    config = config or options.config(scope.snapshot)
    raised: list[Raised] = []
    configured = {rule_id for _, rule_id, _, _ in config.levels}

    def is_wanted(rule: Rule[Any]) -> bool:
        """Half of all skills have problems that only --strict shows, and it takes time to build them."""
        return options.strict or not rule.strict_only or rule.id in configured

    skills, plan_count = SkillCheck(Skills(scope.snapshot, config), scope, is_wanted), 0
    if "skills" in options.only:
        raised += skills
    if "scratch" in options.only:
        raised += scratch.check(scope, config, lambda path, data: may_be_plan(path, data, config))
    if "plans" in options.only:
        plan_count, problems = plans.check(scope, config)
        raised += problems
    findings = judge(raised, config, options.strict, lambda paths: _sources(scope.snapshot, paths))
    return Report(findings, len(skills.checked), plan_count)


def judge(raised: Iterable[Raised], config: Config, strict: bool, read: SourceReader) -> list[Finding]:
    """Applies the config's levels and the files' own comments, and adds each finding's source line."""
    levelled = []
    for rule, problem in raised:
        default = OFF if rule.strict_only and not strict else rule.severity
        configured = config.levels and not rule.mandatory and config.level(rule.id, problem.path, rule.on_folders)
        level = configured or default
        if level != OFF:
            levelled.append((rule, problem, level))
    sources = read({problem.path for _, problem, _ in levelled if problem.line})
    findings = set()
    for rule, (message, hint, line, column, edits, path), level in levelled:
        source = sources.get(path)
        if not (source and line and config.ignore_comments and _is_silenced(source, line, rule.id)):
            blocks = level == ERROR or (strict and not rule.advisory)
            shown = source.line(line) if source and line else None
            findings.add(Finding(rule.id, level, path, line, column, message, hint, blocks, edits, shown))
    return in_order(findings)


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda each: (each.path, each.line or 0, each.column or 0, each.rule, each.message))


def _sources(snapshot: Snapshot, paths: set[str]) -> dict[str, Source]:
    files = snapshot.read(filter(None, map(snapshot.get, sorted(paths))), MAX_SIZE)
    return {entry.path: Source(decode(data)) for entry, data in files if data and b"\0" not in data[:4]}


def _is_silenced(source: Source, line: int, rule_id: str) -> bool:
    """Several such comments may stand above one line."""
    while (
        (line := line - 1) and "guard:" in source.line(line) and (comment := re.fullmatch(_COMMENT, source.line(line)))
    ):
        if rule_id in re.split(r"[\s,]|-->", comment[1]):
            return True
    return False
