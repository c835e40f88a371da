"""What each agent client does with each fault. A problem's severity and the end of its message follow from this.

Measured on Linux with Codex 0.177, opencode 1.19, Claude Code 2.1, Copilot CLI 1.0 and the loader of Gemini CLI of
August 2026.
"""

from collections.abc import Mapping, Sequence

from guard.core.rule import ERROR, WARNING, Problem

CODEX = "codex"
GEMINI = "gemini"
OPENCODE = "opencode"
COPILOT = "copilot"
CLAUDE_CODE = "claude-code"

NAMES = {CODEX: "Codex", GEMINI: "Gemini CLI", OPENCODE: "opencode", COPILOT: "Copilot CLI", CLAUDE_CODE: "Claude Code"}

# An outcome completes a sentence about clients. Its verb gains an `s` for a single one.
_LOST = "drop the skill"
_NOT_FOUND = "fail to find the skill"
_ONE_LOST = "keep only one"
_JUNK = "list it with a wrong description"
_CUT = "cut it there"

Harm = Mapping[str, str]  # the outcome for each client that does not load the skill as it was meant

NO_FRONTMATTER: Harm = {CODEX: _LOST, GEMINI: _LOST, OPENCODE: _LOST, COPILOT: _LOST, CLAUDE_CODE: _JUNK}
BOM: Harm = {CODEX: _LOST, GEMINI: _LOST}
FENCE_SPACE: Harm = {GEMINI: _LOST}
LATIN_1: Harm = {CODEX: _LOST}
UTF_16: Harm = NO_FRONTMATTER
COLON_IN_ONE_LINE: Harm = {COPILOT: _LOST}
INVALID_YAML: Harm = {CODEX: _LOST, OPENCODE: _LOST, COPILOT: _LOST, CLAUDE_CODE: _JUNK}
RESERVED_CHARACTER: Harm = {OPENCODE: _LOST, COPILOT: _LOST}
TAB_INDENT: Harm = {CODEX: _LOST, COPILOT: _LOST}
REPEATED_KEY: Harm = {OPENCODE: _LOST, COPILOT: _LOST}
REPEATED_DESCRIPTION: Harm = {CODEX: _LOST, OPENCODE: _LOST, COPILOT: _LOST}
CUT_BY_COMMENT: Harm = dict.fromkeys(NAMES, _CUT)
CUT_BY_DASHES: Harm = {CLAUDE_CODE: _CUT}
NO_NAME: Harm = {GEMINI: _LOST, OPENCODE: _LOST}
NAME_NOT_TEXT: Harm = {OPENCODE: _LOST, COPILOT: _LOST}
LONG_NAME: Harm = {CODEX: _LOST, COPILOT: _LOST}
ODD_NAME: Harm = {COPILOT: _LOST}
NO_DESCRIPTION: Harm = {CODEX: _LOST, GEMINI: _LOST, OPENCODE: _LOST, COPILOT: _JUNK, CLAUDE_CODE: _JUNK}
DESCRIPTION_NOT_TEXT: Harm = NO_FRONTMATTER
LONG_DESCRIPTION: Harm = {COPILOT: _LOST}
METADATA_NOT_A_MAPPING: Harm = {CODEX: _LOST}
WRONG_TYPE: Harm = {COPILOT: _LOST}  # of `argument-hint`, `allowed-tools` or a switch
WRONG_FILE_NAME: Harm = dict.fromkeys(NAMES, _NOT_FOUND)
DANGLING_FILE: Harm = dict.fromkeys(NAMES, _LOST)
LINKED_FILE: Harm = {CODEX: _LOST}
NAME_TWICE: Harm = {GEMINI: _ONE_LOST, OPENCODE: _ONE_LOST, COPILOT: _ONE_LOST}
TOO_DEEP: Mapping[str, Harm] = {".claude/skills": {CLAUDE_CODE: _NOT_FOUND}, ".gemini/skills": {GEMINI: _NOT_FOUND}}


def harms(problem: Problem, client: str) -> bool:
    """A problem that is not about clients, such as a limit of guard's own, counts for all."""
    return problem.harm is None or client in problem.harm


def weighed(problem: Problem, chosen: Sequence[str], folder: str) -> Problem:
    """The problem of the skill in this folder, for a team that uses the `chosen` clients or has named none."""
    if not problem.harm:
        return problem
    message = f"{problem.message}; {_in_words(problem.harm)}"
    return problem._replace(message=message, severity=_severity(problem.harm, chosen, folder))


def _severity(harm: Harm, chosen: Sequence[str], folder: str) -> str | None:
    """None leaves it to the rule."""
    outcomes = {harm[client] for client in chosen if client in harm}
    if outcomes - {_JUNK, _CUT}:
        return ERROR
    if outcomes:
        return None
    if chosen:
        return WARNING
    if COPILOT in harm and "/.github/skills/" in f"/{folder}/":
        return ERROR
    return None


def _in_words(harm: Harm) -> str:
    by_outcome: dict[str, list[str]] = {}
    for client, outcome in harm.items():
        by_outcome.setdefault(outcome, []).append(NAMES[client])
    return ", and ".join(_clause(names, outcome) for outcome, names in by_outcome.items())


def _clause(names: list[str], outcome: str) -> str:
    *others, last = names
    if others:
        return f"{', '.join(others)} and {last} {outcome}"
    verb, _, rest = outcome.partition(" ")
    return f"{last} {verb}s {rest}"
