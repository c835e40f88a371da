"""From the bytes of a SKILL.md to its frontmatter and links."""
