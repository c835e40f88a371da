"""Skills: finding them, reading them, and their rules."""

SKILL_FILE = "SKILL.md"
MAX_SIZE = 4 << 20
