"""Rules about where a skill stands: its folder, its neighbours, and the files that it links to."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from guard.core.rule import ERROR, WARNING, Problem, rule
from guard.core.text import quoted, shell_word, some


class Placed(NamedTuple):
    folder: str
    path: str  # of the SKILL.md, or of the file that should have that name
    name: str | None = None  # "" if the frontmatter has none, None if it could not be read
    name_place: tuple[int, int] = (1, 1)
    link: str | None = None  # what the SKILL.md links to, if it is a link
    link_fault: str | None = None
    namesakes: Sequence[str] = ()
    dead_links: Sequence[tuple[str, int, int, str | None]] = ()  # target, line, column, a file in another letter case
    context: str = ""  # the folder's path, from as far up as matters

    @property
    def is_for_claude_code(self) -> bool:
        return "/.claude/" in f"/{self.context}/"


@rule("skill-name-missing", ERROR)
def name_missing(skill: Placed) -> Iterator[Problem]:
    """The frontmatter has no name.

    Gemini CLI and opencode drop the skill. Under `.claude/`, `skill-name-implied` is reported instead.
    """
    if skill.name == "" and not skill.is_for_claude_code:
        yield Problem(
            name_missing,
            "there is no `name`; Gemini CLI and opencode drop the skill",
            _add_name(skill),
            *skill.name_place,
        )


@rule("skill-name-implied", WARNING)
def name_implied(skill: Placed) -> Iterator[Problem]:
    """A skill under `.claude/` has no name.

    Claude Code takes the folder's name, but Gemini CLI and opencode would drop the skill.
    """
    if skill.name == "" and skill.is_for_claude_code:
        message = "there is no `name`; Claude Code uses the folder's, but Gemini CLI and opencode drop the skill"
        yield Problem(name_implied, message, _add_name(skill), *skill.name_place)


def _add_name(skill: Placed) -> str:
    return f"Add `name: {skill.folder.rpartition('/')[2] or 'my-skill'}`."


@rule("skill-name-mismatch", WARNING)
def name_mismatch(skill: Placed) -> Iterator[Problem]:
    """The name differs from the folder's.

    Clients load the skill, but the Agent Skills specification wants the two to match. A skill at the repository's
    root is exempt, since each clone names that folder as it likes.
    """
    folder = skill.folder.rpartition("/")[2]
    if skill.name and folder and skill.name != folder:
        message = f"the name {quoted(skill.name)} differs from the folder {quoted(folder)}"
        yield Problem(name_mismatch, message, "Rename one of them.", *skill.name_place)


@rule("skill-duplicate-name", ERROR)
def duplicate_name(skill: Placed) -> Iterator[Problem]:
    """Two skills under one parent folder have the same name.

    Gemini CLI and opencode keep only one. Translations and copies for each client have other parents, and pass.
    """
    if skill.name and skill.namesakes:
        message = f"{quoted(skill.name)} also names {some(skill.namesakes, 3)}; Gemini CLI and opencode keep only one"
        yield Problem(duplicate_name, message, "Give each skill a name of its own.", *skill.name_place)


@rule("skill-file-name", ERROR)
def file_name(skill: Placed) -> Iterator[Problem]:
    """A skill's file is named `skill.md`, `SKILL.MD` or the like.

    On Linux no client finds it. A page about skills, such as `docs/skill.md`, is left alone.
    """
    if not skill.path.endswith("SKILL.md"):
        message = "the file is not named `SKILL.md`; Codex, Gemini CLI, opencode and Claude Code do not find it"
        right = skill.path[: -len("SKILL.md")] + "SKILL.md"
        yield Problem(
            file_name, message, f"Run `git mv -- {shell_word(skill.path)} {shell_word(right)}`.", path=skill.path
        )


@rule("skill-dangling-file", ERROR)
def dangling_file(skill: Placed) -> Iterator[Problem]:
    """A SKILL.md is a link that leads to no file of the repository.

    A target that is ignored, or outside the repository, is missing from every other clone. guard never reads it.
    """
    if skill.link is not None and skill.link_fault:
        message = f"this links to {quoted(skill.link)}, which {skill.link_fault}; every client drops the skill"
        yield Problem(
            dangling_file, message, "Point the link at a tracked file, or replace it with the file.", path=skill.path
        )


@rule("skill-linked-file", WARNING)
def linked_file(skill: Placed) -> Iterator[Problem]:
    """A SKILL.md is a working link.

    Codex skips a linked file, though it follows a linked folder.
    """
    if skill.link is not None and not skill.link_fault:
        yield Problem(
            linked_file, "SKILL.md is a link; Codex drops the skill", "Link the whole folder instead.", path=skill.path
        )


@rule("skill-too-deep", WARNING)
def too_deep(skill: Placed) -> Iterator[Problem]:
    """A skill lies two or more folders deep in `.claude/skills` or `.gemini/skills`.

    Claude Code and Gemini CLI look only one folder deep.
    """
    if "/skills/" in skill.context and (
        deep := re.fullmatch(r"(?s)(.*/)?(\.(claude|gemini)/skills)/(.+)", skill.context)
    ):
        client = "Claude Code" if deep[3] == "claude" else "Gemini CLI"
        if "/" in deep[4]:
            message = f"{client} looks only one folder deep in {deep[2]}, and does not find this skill"
            yield Problem(too_deep, message, f"Move its folder directly under {deep[2]}.", path=skill.path)


@rule("skill-broken-link", WARNING)
def broken_link(skill: Placed) -> Iterator[Problem]:
    """A relative link in the body leads to nothing in the repository.

    Links in code, placeholders, and links that leave the repository or enter a submodule are not judged.
    `{baseDir}/` and `${CLAUDE_SKILL_DIR}/` mean the skill's folder.
    """
    for target, line, column, other_case in skill.dead_links:
        hint = f"Did you mean {quoted(other_case)}?" if other_case else "Add the file, or mend the link."
        yield Problem(broken_link, f"the link to {quoted(target)} leads nowhere", hint, line, column)


RULES = (
    name_missing, name_implied, name_mismatch, duplicate_name, file_name, dangling_file, linked_file, too_deep,
    broken_link,
)  # fmt: skip
