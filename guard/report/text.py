"""For people: the place, the reason, the source line and the remedy."""

from collections.abc import Callable, Iterator
from unicodedata import combining, east_asian_width

from guard.core.console import wants_colour
from guard.core.findings import Finding, Report
from guard.core.rule import ERROR, WARNING
from guard.core.text import count, printable

_CODES = {ERROR: "1;31", WARNING: "1;33", "place": "1", "faint": "2", "hint": "36"}
_WIDTH = 100  # of the part of a source line that is shown
_MOST_OF_A_KIND = 20
_ALWAYS_NAMED = ("skills", "plans")  # other kinds only where there are some

Paint = Callable[[str, str], str]


def render(report: Report) -> str:
    """For standard output."""
    if wants_colour():
        return _render(report, lambda style, text: f"\x1b[{_CODES[style]}m{text}\x1b[0m")
    return render_plain(report)


def render_plain(report: Report) -> str:
    return _render(report, lambda _, text: text)


def _render(report: Report, paint: Paint) -> str:
    lines = [line for group in _groups(report.findings) for line in _group(group, paint)]
    lines.append(summary(report))
    return "\n".join(lines) + "\n"


def summary(report: Report) -> str:
    kinds = [kind for kind, number in report.checked.items() if number or kind in _ALWAYS_NAMED]
    counts = [count(report.checked[kind], kind.removesuffix("s")) for kind in kinds]
    if report.others:
        counts.append(count(report.others, "other file"))
    *first, last = counts
    return f"Checked {', '.join(first)} and {last}: {_outcome(report.findings)}."


def _outcome(findings: list[Finding]) -> str:
    if not findings:
        return "no problems"
    numbers = {level: sum(finding.severity == level for finding in findings) for level in (ERROR, WARNING)}
    found = ", ".join(count(number, level) for level, number in numbers.items() if number)
    fixable = sum(bool(finding.edits) for finding in findings)
    if fixable:
        found += f" ({fixable:,} fixable with `guard check --fix`)"
    return found


def _groups(findings: list[Finding]) -> list[list[Finding]]:
    """Whole paths that share a remedy, such as the files of a scratch folder, get it once."""
    groups: dict[object, list[Finding]] = {}
    for finding in findings:
        if finding.line:
            groups[finding.identity] = [finding]
        else:
            groups.setdefault((finding.rule.id, finding.hint), []).append(finding)
    return list(groups.values())


def _group(findings: list[Finding], paint: Paint) -> Iterator[str]:
    for finding in findings[:_MOST_OF_A_KIND]:
        place = ":".join(str(part) for part in (finding.path, finding.line, finding.column) if part)
        level = paint(finding.severity, finding.severity)
        rule = paint("faint", f"[{finding.rule.id}]")
        yield f"{paint('place', printable(place + ':'))} {level}: {printable(finding.message)} {rule}"
        yield from _excerpt(finding, paint)
    if len(findings) > _MOST_OF_A_KIND:
        yield f"... and {len(findings) - _MOST_OF_A_KIND:,} more; --json lists them all"
    yield f"  {paint('hint', 'fix:')} {printable(findings[0].hint)}"
    yield ""


def _excerpt(finding: Finding, paint: Paint) -> Iterator[str]:
    line = finding.source_line
    if not line:
        return
    column = (finding.column or 1) - 1
    start = max(0, min(column - _WIDTH // 2, len(line) - _WIDTH))
    lead = "..." if start else ""
    shown = lead + line[start : start + _WIDTH]
    if start + _WIDTH < len(line):
        shown += "..."
    number = f"{finding.line:>4} |"
    yield f"{paint('faint', number)} {printable(shown)}"
    caret = " " * _width(printable(lead + line[start:column])) + paint(finding.severity, "^")
    yield f"{paint('faint', '|'.rjust(len(number)))} {caret}"


def _width(text: str) -> int:
    """In a terminal's cells."""
    if text.isascii():
        return len(text)
    width = 0
    for char in text:
        if east_asian_width(char) in "WF":
            width += 2
        elif not combining(char):
            width += 1
    return width
