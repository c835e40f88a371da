"""Rules about a SKILL.md that clients cannot read as it was meant."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from guard.core.rule import ERROR, Problem, Rule, rule
from guard.skills.reading.flaws import Kind

if TYPE_CHECKING:
    from guard.skills.reading.frontmatter import SkillFile


def _flaws(rule: Rule, file: "SkillFile", kind: Kind, harm: str) -> Iterator[Problem]:
    for flaw in file.flaws:
        if flaw.kind is kind:
            yield Problem(rule, f"{flaw.cause}; {harm}", flaw.hint, flaw.line, flaw.column, flaw.edits)


@rule("skill-limit", ERROR)
def limit(file: "SkillFile") -> Iterator[Problem]:
    """A SKILL.md is past one of guard's limits.

    The limits are 4 MiB for the file, 256 KiB for its frontmatter, 100 levels of nesting, and a million YAML nodes
    once aliases are expanded. guard does not pass what it has not read.
    """
    return _flaws(limit, file, Kind.LIMIT, "guard cannot check it")


@rule("skill-encoding", ERROR)
def encoding(file: "SkillFile") -> Iterator[Problem]:
    """A SKILL.md is not UTF-8.

    Codex drops a file with one Latin-1 byte in it. UTF-16, which Windows PowerShell writes by default, also loses
    the skill in Gemini CLI and opencode, and leaves Claude Code with a wrong description.
    """
    wide = any("UTF-16" in flaw.cause for flaw in file.flaws)
    return _flaws(encoding, file, Kind.ENCODING, _ALL_LOSE if wide else "Codex drops the skill")


@rule("skill-bom", ERROR, fixable=True)
def bom(file: "SkillFile") -> Iterator[Problem]:
    """A SKILL.md starts with a byte-order mark.

    Editors do not show the mark, but Codex and Gemini CLI no longer see `---` as the start of the file.
    """
    return _flaws(bom, file, Kind.BOM, "Codex and Gemini CLI drop the skill")


@rule("skill-frontmatter", ERROR)
def frontmatter(file: "SkillFile") -> Iterator[Problem]:
    """The frontmatter is absent, unclosed or not on line 1.

    Good:

        ---
        name: release-notes
        description: Drafts release notes from merged pull requests.
        ---
    """
    return _flaws(frontmatter, file, Kind.FENCE, _ALL_LOSE)


@rule("skill-fence-space", ERROR, fixable=True)
def fence_space(file: "SkillFile") -> Iterator[Problem]:
    """White space follows the opening `---`.

    Gemini CLI wants the line to end right after the three hyphens.
    """
    return _flaws(fence_space, file, Kind.FENCE_SPACE, "Gemini CLI drops the skill")


@rule("skill-unquoted-colon", ERROR, fixable=True)
def unquoted_colon(file: "SkillFile") -> Iterator[Problem]:
    """An unquoted value holds `: `.

    That is not YAML. Codex, Gemini CLI, opencode and Claude Code forgive it on a single line, but installers and
    other loaders do not. In a value of several lines, only Gemini CLI forgives it.

    Bad:

        description: Drafts release notes. Modes: short or full

    Good:

        description: "Drafts release notes. Modes: short or full"
    """
    yield from _flaws(unquoted_colon, file, Kind.COLON, "installers and strict loaders drop the skill")
    yield from _flaws(unquoted_colon, file, Kind.COLON_IN_LINES, _MOST_LOSE)


@rule("skill-needs-quotes", ERROR, fixable=True)
def needs_quotes(file: "SkillFile") -> Iterator[Problem]:
    """A value has stray quotes in it, or starts with a character that YAML reserves.

    Bad:

        description: "Answers to "ship it" with a checklist"
        argument-hint: [version] [date]

    Good:

        description: 'Answers to "ship it" with a checklist'
        argument-hint: "[version] [date]"
    """
    yield from _flaws(needs_quotes, file, Kind.STRAY_QUOTE, _MOST_LOSE)
    yield from _flaws(needs_quotes, file, Kind.FIRST_CHARACTER, "opencode drops the skill")


@rule("skill-tab-indent", ERROR)
def tab_indent(file: "SkillFile") -> Iterator[Problem]:
    """The frontmatter is indented with a tab.

    YAML indents with spaces only.
    """
    return _flaws(tab_indent, file, Kind.TAB, "Codex drops the skill")


@rule("skill-yaml", ERROR)
def invalid_yaml(file: "SkillFile") -> Iterator[Problem]:
    """The frontmatter is not valid YAML, for a reason that has no rule of its own.

    Usual causes are an unclosed quote or bracket, uneven indentation, and a no-break space pasted from a web page.
    """
    return _flaws(
        invalid_yaml, file, Kind.YAML, "clients that parse it strictly, such as Codex and opencode, drop the skill"
    )


@rule("skill-duplicate-key", ERROR)
def duplicate_key(file: "SkillFile") -> Iterator[Problem]:
    """A key is given twice.

    opencode drops the skill, and so does Codex if the key is `description`. Other clients take the last value.
    """
    return _flaws(
        duplicate_key, file, Kind.REPEAT, "opencode drops the skill, and for a repeated description so does Codex"
    )


@rule("skill-description-cut", ERROR, fixable=True)
def description_cut(file: "SkillFile") -> Iterator[Problem]:
    """An unquoted description holds ` #`.

    The rest becomes a comment, and no client says so. If it is meant as one, move it to a line of its own.

    Bad:

        description: Posts the notes to #releases when a tag is pushed

    Good:

        description: "Posts the notes to #releases when a tag is pushed"
    """
    return _flaws(description_cut, file, Kind.CUT, "Codex, Gemini CLI, opencode and Claude Code all cut it there")


_ALL_LOSE = "Codex, Gemini CLI and opencode drop the skill, and Claude Code lists it with a wrong description"
_MOST_LOSE = "Codex and opencode drop the skill, and Claude Code lists it with a wrong description"

RULES = (
    limit, encoding, bom, frontmatter, fence_space, unquoted_colon, needs_quotes, tab_indent, invalid_yaml,
    duplicate_key, description_cut,
)  # fmt: skip
