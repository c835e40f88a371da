"""Reading a SKILL.md for what a team's policies ask of its text. This is the slow part, which the cache saves."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from guard.config.model import Policy
from guard.core.rule import Problem
from guard.core.text import one_line, quoted, some
from guard.skills.facts import Raised
from guard.skills.reading.frontmatter import SkillFile
from guard.skills.reading.markdown import headings
from guard.skills.reading.powers import grants, spelled
from guard.skills.rules.policy import POLICY
from guard.skills.verdict import Verdict

if TYPE_CHECKING:
    from guard.skills.schemas import Schema


def verdict(data: bytes | None, policies: Sequence[Policy], schemas: Mapping[str, "Schema"]) -> Verdict:
    """`schemas` has, by path, at least those that the policies name."""
    file = SkillFile(data)
    raised = [Raised.of(problem) for policy in policies for problem in _check(file, policy, schemas)]
    applying = [schemas[policy.schema] for policy in policies if policy.schema]
    named = [key for key in file.key_names if any(schema.names(key) for schema in applying)]
    return Verdict(raised, list(map(file.key_place, named)))


def _check(file: SkillFile, policy: Policy, schemas: Mapping[str, "Schema"]) -> Iterator[Problem]:
    if file.root is None:
        hint = "Mend the other faults of this file."
        yield Problem(POLICY, "a policy applies, and cannot be checked while the frontmatter is unreadable", hint)
        return
    if policy.schema:
        yield from schemas[policy.schema].breaches(file.root, file.head)
    if policy.tools is not None:
        yield from _check_tools(file, policy.tools)
    if policy.max_lines is not None:
        yield from _check_length(file.source.text, policy.max_lines)
    if policy.headings:
        yield from _check_headings(file.body, policy.headings)


def _check_tools(file: SkillFile, tools: Sequence[str]) -> Iterator[Problem]:
    allowed = set(map(spelled, tools))
    hint = "Grant no tools."
    if tools:
        hint = f"Grant only {some([quoted(tool) for tool in tools], 10)}."
    node = file.get("allowed-tools")
    if node is None:
        return
    for item in node.items or [node]:
        for grant in grants(item):
            if grant not in allowed:
                message = f"a policy does not allow the grant {quoted(grant)}"
                yield Problem(POLICY, message, hint, *file.head.place(item.start))


def _check_length(text: str, most: int) -> Iterator[Problem]:
    lines = text.removesuffix("\n").count("\n") + 1
    if lines > most:
        message = f"the file has {lines:,} lines, and a policy allows {most:,}"
        yield Problem(POLICY, message, "Move detail into files that the skill links to.", most + 1, 1)


def _check_headings(body: str, wanted: Sequence[str]) -> Iterator[Problem]:
    found = set(map(_comparable, headings(body)))
    for heading in wanted:
        if _comparable(heading) not in found:
            message = f"the skill has no heading {quoted(heading)}, which a policy asks for"
            yield Problem(POLICY, message, f"Add a section under {quoted('## ' + heading.lstrip('# '))}.")


def _comparable(heading: str) -> str:
    return one_line(heading.replace("`", "")).lstrip("# ").rstrip(":").casefold()
