"""Rules about a SKILL.md that clients cannot read as it was meant, whose problems are found while it is read."""

from guard.core.rule import ERROR, Rule

LIMIT = Rule(
    "skill-limit",
    ERROR,
    """A SKILL.md is past one of guard's limits.

    The limits are 4 MiB for the file, 256 KiB for its frontmatter, 100 levels of nesting, and a million YAML nodes
    once aliases are expanded. guard does not pass what it has not read.
    """,
)

ENCODING = Rule(
    "skill-encoding",
    ERROR,
    """A SKILL.md is not UTF-8.

    Codex drops a file with one Latin-1 byte in it. UTF-16, which Windows PowerShell writes by default, also loses
    the skill in Gemini CLI, opencode and Copilot CLI, and leaves Claude Code with a wrong description.
    """,
)

BOM = Rule(
    "skill-bom",
    ERROR,
    """A SKILL.md starts with a byte-order mark.

    Editors do not show the mark, but Codex and Gemini CLI no longer see `---` as the start of the file.
    """,
    fixable=True,
)

FRONTMATTER = Rule(
    "skill-frontmatter",
    ERROR,
    """The frontmatter is absent, unclosed or not on line 1.

    Good:

        ---
        name: release-notes
        description: Drafts release notes from merged pull requests.
        ---
    """,
)

FENCE_SPACE = Rule(
    "skill-fence-space",
    ERROR,
    """White space follows the opening `---`.

    Gemini CLI wants the line to end right after the three hyphens.
    """,
    fixable=True,
)

UNQUOTED_COLON = Rule(
    "skill-unquoted-colon",
    ERROR,
    """An unquoted value holds `: `.

    That is not YAML. Codex, Gemini CLI, opencode and Claude Code forgive it on a single line, but Copilot CLI and
    installers do not. In a value of several lines, only Gemini CLI forgives it.

    Bad:

        description: Drafts release notes. Modes: short or full

    Good:

        description: "Drafts release notes. Modes: short or full"
    """,
    fixable=True,
)

NEEDS_QUOTES = Rule(
    "skill-needs-quotes",
    ERROR,
    """A value has stray quotes in it, or starts with a character that YAML reserves.

    Bad:

        description: "Answers to "ship it" with a checklist"
        argument-hint: [version] [date]

    Good:

        description: 'Answers to "ship it" with a checklist'
        argument-hint: "[version] [date]"
    """,
    fixable=True,
)

TAB_INDENT = Rule(
    "skill-tab-indent",
    ERROR,
    """The frontmatter is indented with a tab.

    YAML indents with spaces only.
    """,
)

INVALID_YAML = Rule(
    "skill-yaml",
    ERROR,
    """The frontmatter is not valid YAML, for a reason that has no rule of its own.

    Usual causes are an unclosed quote or bracket, uneven indentation, and a no-break space pasted from a web page.
    """,
)

DUPLICATE_KEY = Rule(
    "skill-duplicate-key",
    ERROR,
    """A key is given twice.

    opencode and Copilot CLI drop the skill, and so does Codex if the key is `description`. Other clients take the last
    value.
    """,
)

DESCRIPTION_CUT = Rule(
    "skill-description-cut",
    ERROR,
    """An unquoted description holds ` #`.

    The rest becomes a comment, and no client says so. If it is meant as one, move it to a line of its own.

    Bad:

        description: Posts the notes to #releases when a tag is pushed

    Good:

        description: "Posts the notes to #releases when a tag is pushed"
    """,
    fixable=True,
)

RULES = (
    LIMIT,
    ENCODING,
    BOM,
    FRONTMATTER,
    FENCE_SPACE,
    UNQUOTED_COLON,
    NEEDS_QUOTES,
    TAB_INDENT,
    INVALID_YAML,
    DUPLICATE_KEY,
    DESCRIPTION_CUT,
)
