"""The rule for a team's own policies."""

from guard.core.rule import ERROR, Rule

POLICY = Rule(
    "skill-policy",
    ERROR,
    """A skill breaks one of the team's own policies.

    A policy in `skills.policies` can ask for a JSON Schema for the frontmatter, files, headings, a greatest number of
    lines, and a list of the tools that may be granted.

    Good:

        skills:
          policies:
            - paths: [skills/]
              files: [LICENSE.txt]
              max-lines: 500
    """,
)
