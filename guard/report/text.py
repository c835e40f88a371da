"""For people: the place, the reason, the source line and the remedy."""

from collections.abc import Callable, Iterator

from guard.console import wants_colour, write
from guard.findings import ERROR, WARNING, Finding, Report
from guard.text import count, printable

_CODES = {ERROR: "1;31", WARNING: "1;33", "place": "1", "faint": "2", "hint": "36"}
_WIDTH = 100  # of the part of a source line that is shown
_MOST_OF_A_KIND = 20

Paint = Callable[[str, str], str]


def show(report: Report) -> None:
    write(render(report, wants_colour()))


def render(report: Report, colour: bool = False) -> str:
    def paint(style: str, text: str) -> str:
        return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if colour else text

    # Whole paths that share a remedy, such as the files of a scratch folder, get it once.
    groups: dict[object, list[Finding]] = {}
    for number, finding in enumerate(report.findings):
        groups.setdefault(number if finding.line else (finding.rule, finding.hint), []).append(finding)
    lines = [line for group in groups.values() for line in _group(group, paint)]
    return "".join(line + "\n" for line in (*lines, summary(report)))


def summary(report: Report) -> str:
    numbers = {level: sum(each.severity == level for each in report.findings) for level in (ERROR, WARNING)}
    found = ", ".join(count(number, level) for level, number in numbers.items() if number)
    fixable = sum(bool(each.edits) for each in report.findings)
    found += f" ({fixable:,} fixable with `guard check --fix`)" if fixable else ""
    return f"Checked {count(report.skills, 'skill')} and {count(report.plans, 'plan')}: {found or 'no problems'}."


def _group(findings: list[Finding], paint: Paint) -> Iterator[str]:
    for finding in findings[:_MOST_OF_A_KIND]:
        place = ":".join(str(part) for part in (finding.path, finding.line, finding.column) if part)
        level, rule = paint(finding.severity, finding.severity), paint("faint", f"[{finding.rule}]")
        yield f"{paint('place', printable(place + ':'))} {level}: {printable(finding.message)} {rule}"
        yield from _excerpt(finding, paint)
    if len(findings) > _MOST_OF_A_KIND:
        yield f"... and {len(findings) - _MOST_OF_A_KIND:,} more; --json lists them all"
    yield f"  {paint('hint', 'fix:')} {printable(findings[0].hint)}"
    yield ""


def _excerpt(finding: Finding, paint: Paint) -> Iterator[str]:
    if not (line := finding.source_line):
        return
    column = (finding.column or 1) - 1
    start = max(0, min(column - _WIDTH // 2, len(line) - _WIDTH))
    lead, tail = "..." * bool(start), "..." * (start + _WIDTH < len(line))
    number = f"{finding.line:>4} |"
    yield f"{paint('faint', number)} {printable(lead + line[start : start + _WIDTH] + tail)}"
    caret = " " * _width(printable(lead + line[start:column])) + paint(finding.severity, "^")
    yield f"{paint('faint', '|'.rjust(len(number)))} {caret}"


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    return sum(2 if east_asian_width(char) in "WF" else not combining(char) for char in text)
