"""The rules of the plugins guard. An error means that a client loses the plugin, or a part of it."""

from guard.core.rule import ERROR, WARNING, Rule

JSON = Rule(
    "plugin-json",
    ERROR,
    """A manifest, a marketplace or a hooks file is not JSON.

    Clients lose all that the file declares. JSON has no comments, no single quotes and no comma after the last item.
    `--fix` removes such commas. guard reads up to 4 MiB, and 100 levels of nesting.
    """,
    fixable=True,
)
BOM = Rule(
    "plugin-bom",
    ERROR,
    """A manifest, a marketplace or a hooks file starts with a byte-order mark.

    Codex cannot read such a manifest or marketplace, and Claude Code cannot read such a hooks file. It is a warning
    where `skills.clients` leaves that client out, or where Codex has a manifest of its own to read.
    """,
    fixable=True,
)
FIELD = Rule(
    "plugin-field",
    ERROR,
    """A field that Claude Code needs is missing, or has the wrong type.

    A plugin needs a `name` without spaces. If it has them, `version` is text and `dependencies` a list. A marketplace
    needs a `name`, an `owner` with a `name`, and a list of `plugins`, each with a `name` and a `source`. A hooks file
    keeps its events in a mapping under `hooks`. Unknown fields are fine.
    """,
)
PATH_FORM = Rule(
    "plugin-path-form",
    ERROR,
    """A path is written in a way that a client refuses.

    A path starts with `./`, has no backslash, and stays inside the plugin or the marketplace. `agents` lists Markdown
    files, `hooks` JSON files, and `skills` folders. With `metadata.pluginRoot`, a `source` may be a bare name.

        "skills": ["skills/pdf/SKILL.md"]    # bad
        "skills": ["./skills/pdf"]           # good
    """,
    fixable=True,
)
DEAD_PATH = Rule(
    "plugin-dead-path",
    ERROR,
    """A manifest or a marketplace names a path where nothing is.

    The plugin, or that part of it, is lost. In `.codex-plugin/plugin.json`, `skills` replaces the default folder, so a
    dead path there can cost every skill; `./skills` is fine there in a plugin that has none. It is a warning if git
    ignores the path, which a build may then supply.
    """,
)
SKILL_UNLISTED = Rule(
    "plugin-skill-unlisted",
    WARNING,
    """A plugin's skill lies too deep for Claude Code to find.

    Codex loads `skills/GROUP/NAME/SKILL.md`. Claude Code looks one folder deep, unless the manifest's `skills` lists
    the skill's folder or the group's.
    """,
)
SKILL_MISPLACED = Rule(
    "plugin-skill-misplaced",
    ERROR,
    """A skill lies inside `.claude-plugin/`.

    Claude Code does not look there. `skills/` belongs beside that folder.
    """,
)
HOOK_SCRIPT = Rule(
    "plugin-hook-script",
    ERROR,
    """A hook runs a script of the plugin that is missing, or runs one directly that is not executable.

    The hook fails, and the tool call that it should have guarded goes ahead. guard looks at scripts that are named
    from `${CLAUDE_PLUGIN_ROOT}/`, unless the command first tests for them or prepares them. It is a warning if git
    ignores the script, which a build may then supply.
    """,
)
DUPLICATE_NAME = Rule(
    "plugin-duplicate-name",
    ERROR,
    """Two entries of a marketplace have one name.

    Only one of them can be installed.
    """,
)
CONFLICT = Rule(
    "plugin-conflict",
    ERROR,
    """An entry with `"strict": false` lists the parts of a plugin that has a `plugin.json`.

    Such an entry stands in for the manifest, so Claude Code refuses to load the plugin with both.
    """,
)
NAME_MISMATCH = Rule(
    "plugin-name-mismatch",
    WARNING,
    """A marketplace's entry and the plugin's manifest give different names.

    Claude Code installs the plugin, but Codex refuses to.
    """,
)
VERSION_MISMATCH = Rule(
    "plugin-version-mismatch",
    WARNING,
    """A marketplace's entry and the plugin's manifest give different versions.

    The one in `plugin.json` counts, so raising only the entry's sends users no update.
    """,
)
VERSION_KEPT = Rule(
    "plugin-version-kept",
    WARNING,
    """A range of commits changes a plugin and keeps its version.

    Claude Code updates a plugin that has a version only when the version changes, so those who have installed it never
    get the edit. Of a plugin at the repository's root, only the manifest and the parts that a client loads count.
    """,
    strict_only=True,
)
AGENT_YAML = Rule(
    "agent-yaml",
    ERROR,
    """Claude Code cannot read an agent's frontmatter.

    An agent in `.claude/agents` is lost. A plugin's agent loads without its description and without its limits, so it
    gets every tool. The usual cause is `<example>` lines that are not indented. An unquoted `: ` in a value of one
    line is fine, and so is a byte-order mark.
    """,
    fixable=True,
)
AGENT_FIELD = Rule(
    "agent-field",
    ERROR,
    """An agent in `.claude/agents` has no `name` or no `description`, or one that is not text.

    Claude Code does not load it.
    """,
)
AGENT_NO_FRONTMATTER = Rule(
    "agent-no-frontmatter",
    WARNING,
    """A Markdown file in `.claude/agents` does not start with frontmatter.

    Claude Code does not load it as an agent. A README is exempt.
    """,
)
AGENT_ALLOWED_TOOLS = Rule(
    "agent-allowed-tools",
    WARNING,
    """An agent has `allowed-tools` and no `tools`.

    `allowed-tools` is a key of skills and commands. In an agent it limits nothing, so the agent gets every tool.
    """,
    fixable=True,
)
COMMAND_YAML = Rule(
    "agent-command-yaml",
    WARNING,
    """Claude Code cannot read a slash command's frontmatter.

    The command loads without its description and its other settings. An unquoted `: ` in a value of one line is fine,
    and so is a byte-order mark.
    """,
    fixable=True,
)

ALL = (
    JSON,
    BOM,
    FIELD,
    PATH_FORM,
    DEAD_PATH,
    SKILL_UNLISTED,
    SKILL_MISPLACED,
    HOOK_SCRIPT,
    DUPLICATE_NAME,
    CONFLICT,
    NAME_MISMATCH,
    VERSION_MISMATCH,
    VERSION_KEPT,
    AGENT_YAML,
    AGENT_FIELD,
    AGENT_NO_FRONTMATTER,
    AGENT_ALLOWED_TOOLS,
    COMMAND_YAML,
)
