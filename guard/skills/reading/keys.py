"""The frontmatter keys that mean something to a client."""

SPEC_KEYS = ("name", "description", "license", "compatibility", "metadata", "allowed-tools")
CLAUDE_CODE_KEYS = (
    "agent",
    "argument-hint",
    "arguments",
    "background",
    "context",
    "disable-model-invocation",
    "disallowed-tools",
    "effort",
    "hooks",
    "model",
    "paths",
    "shell",
    "user-invocable",
    "when_to_use",
)
KNOWN_KEYS = SPEC_KEYS + CLAUDE_CODE_KEYS
# Keys that take a sentence, and never a list or a mapping.
PROSE_KEYS = ("description", "when_to_use", "compatibility", "license", "argument-hint")
