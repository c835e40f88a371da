"""Rules about where a skill stands: its folder, and the link that its SKILL.md may be."""

from collections.abc import Iterator

from guard.core.paths import base_name
from guard.core.rule import ERROR, WARNING, Problem, Rule
from guard.core.text import quoted
from guard.repo.listing import Entry
from guard.repo.snapshots.snapshot import Snapshot
from guard.skills import clients
from guard.skills.facts import Skill

NAME_MISSING = Rule(
    "skill-name-missing",
    ERROR,
    """The frontmatter has no name.

    Gemini CLI and opencode drop the skill. Under `.claude/`, `skill-name-implied` is reported instead.
    """,
)

NAME_IMPLIED = Rule(
    "skill-name-implied",
    WARNING,
    """A skill under `.claude/` has no name.

    Claude Code takes the folder's name, but Gemini CLI and opencode would drop the skill.
    """,
)

NAME_MISMATCH = Rule(
    "skill-name-mismatch",
    WARNING,
    """The name differs from the folder's.

    Clients load the skill, but the Agent Skills specification wants the two to match. A skill at the repository's
    root is exempt, since each clone names that folder as it likes.
    """,
)

DANGLING_FILE = Rule(
    "skill-dangling-file",
    ERROR,
    """A SKILL.md is a link that leads to no file of the repository.

    A target that is ignored, or outside the repository, is missing from every other clone. guard never reads it.
    """,
)

LINKED_FILE = Rule(
    "skill-linked-file",
    WARNING,
    """A SKILL.md is a working link.

    Codex skips a linked file, though it follows a linked folder.
    """,
)

TOO_DEEP = Rule(
    "skill-too-deep",
    WARNING,
    """A skill lies two or more folders deep in `.claude/skills` or `.gemini/skills`.

    Claude Code and Gemini CLI look only one folder deep.
    """,
)

RULES = (NAME_MISSING, NAME_IMPLIED, NAME_MISMATCH, DANGLING_FILE, LINKED_FILE, TOO_DEEP)


def check_name(skill: Skill, snapshot: Snapshot) -> Iterator[Problem]:
    facts = skill.facts
    folder = base_name(skill.folder)
    place = facts.name_line, facts.name_column
    if facts.name == "":
        rule = NAME_MISSING
        if "/.claude/" in f"/{snapshot.in_context(skill.folder)}/":
            rule = NAME_IMPLIED
        hint = f"Add `name: {folder or 'my-skill'}`."
        yield Problem(rule, "there is no `name`", hint, *place, path=skill.file.path, harm=clients.NO_NAME)
    elif facts.name and folder and facts.name != folder:
        message = f"the name {quoted(facts.name)} differs from the folder {quoted(folder)}"
        yield Problem(NAME_MISMATCH, message, "Rename one of them.", *place, path=skill.file.path)


def check_depth(entry: Entry, whereabouts: str) -> Iterator[Problem]:
    """`whereabouts` is the folder's path, from as far up as matters."""
    for home, harm in clients.TOO_DEEP.items():
        _, found, below = f"/{whereabouts}".rpartition(f"/{home}/")
        if found and "/" in below:
            message = f"this skill is more than one folder deep in {home}"
            yield Problem(TOO_DEEP, message, f"Move its folder directly under {home}.", path=entry.path, harm=harm)


def check_link(link: Entry, snapshot: Snapshot) -> Problem:
    """For a SKILL.md that is a link."""
    target = snapshot.resolve(link.path)
    if target is None:
        fault = "lies outside the repository"
    elif not snapshot.follow(link) and not snapshot.in_submodule(target):
        fault = "is not a file of the repository"
    else:
        hint = "Link the whole folder instead."
        return Problem(LINKED_FILE, "SKILL.md is a link", hint, path=link.path, harm=clients.LINKED_FILE)
    message = f"this links to {quoted(snapshot.target(link))}, which {fault}"
    hint = "Point the link at a tracked file, or replace it with the file."
    return Problem(DANGLING_FILE, message, hint, path=link.path, harm=clients.DANGLING_FILE)
