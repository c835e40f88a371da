"""Rules about files and links that were meant as skills, and that no client takes for one."""

import re
from collections.abc import Iterator

from guard.core.paths import base_name, folder_of, join
from guard.core.rule import ERROR, WARNING, Problem, Rule
from guard.core.text import decode, quoted, shell_word
from guard.repo.listing import LINK, Entry
from guard.repo.scope import Scope
from guard.repo.snapshots.snapshot import Snapshot
from guard.skills import clients
from guard.skills.find import MAX_SIZE, SKILL_FILE, Skills, is_skill_file, lies_loose
from guard.skills.targets import Targets

FILE_NAME = Rule(
    "skill-file-name",
    ERROR,
    """A skill's file is named `skill.md`, `SKILL.MD` or the like.

    On Linux no client finds it. A page about skills, such as `docs/skill.md`, is left alone.
    """,
)

FLAT_FILE = Rule(
    "skill-flat-file",
    ERROR,
    """A Markdown file with a name and a description lies directly in a client's skills folder.

    Clients look only for folders there. A client's skills folder is `skills` in `.agents`, `.claude`, `.codex`,
    `.copilot`, `.cursor`, `.gemini`, `.github` or `.opencode`.

    Bad:

        .claude/skills/release-notes.md

    Good:

        .claude/skills/release-notes/SKILL.md
    """,
)

FOLDER_LINK = Rule(
    "skill-folder-link",
    ERROR,
    """A link in a client's skills folder leads nowhere, or has been committed as a plain file.

    The second happens where git writes links as text, as it may on Windows. A target that git ignores, or that lies
    outside the repository, may be there on some machines, so that is a warning.
    """,
)

RULES = (FILE_NAME, FLAT_FILE, FOLDER_LINK)

# Folders whose pages have a name and a description too.
_NOT_SKILLS = ("agents", "commands", "docs", "prompts", "rules", "templates")
_LINK_TEXT = r"((?:\.{0,2}|[A-Za-z]:)[/\\])?([^\r\n\0]{1,1000})\r?\n?"


def misnamed(skills: Skills, scope: Scope) -> Iterator[Problem]:
    """Files such as `skill.md` that are meant as a skill, as opposed to pages about skills."""
    candidates = list(scope.ending("skill.md"))
    for path in filter(is_skill_file, scope.deleted):
        candidates += skills.snapshot.under(folder_of(path))
    suspects = [entry for entry in candidates if not is_skill_file(entry.path) and _stands_alone(skills, entry.path)]
    for entry, text in _texts(skills.snapshot, suspects).items():
        if _is_meant(skills, entry.path, _fields(text)):
            hint = _move(entry.path, join(folder_of(entry.path), SKILL_FILE))
            message = "the file is not named `SKILL.md`"
            yield Problem(FILE_NAME, message, hint, path=entry.path, harm=clients.WRONG_FILE_NAME)


def _stands_alone(skills: Skills, path: str) -> bool:
    return base_name(path).lower() == "skill.md" and not skills.at(folder_of(path)) and not skills.config.hides(path)


def _is_meant(skills: Skills, path: str, fields: dict[str, str]) -> bool:
    *above, own = ["", *skills.snapshot.in_context(path).split("/")[:-1]]
    has_both = len(fields) == 2
    if has_both and fields["name"] == own:
        return True
    if skills.owner(path) or own in _NOT_SKILLS:
        return False
    if "docs" in above and "name" not in fields:
        return False
    return has_both or above[-1:] == ["skills"] or ("skills" in above and bool(fields))


def loose(skills: Skills, scope: Scope, targets: Targets) -> Iterator[Problem]:
    """Files and links that stand where a client looks for folders."""
    snapshot = skills.snapshot
    entries = _in_client_folders(skills, _near_client_folders(scope))
    links = [entry for entry in entries if entry.mode == LINK]
    if scope.gone:
        others = _in_client_folders(skills, snapshot.links)
        links += [link for link in others if targets.was_taken(join(folder_of(link.path), snapshot.target(link)))]
    for link in dict.fromkeys(links):
        yield from _check_link(snapshot, link, targets)
    for entry, text in _texts(snapshot, entries).items():
        yield from _check_file(snapshot, entry.path, text)


def _near_client_folders(scope: Scope) -> list[Entry]:
    if scope.snapshot.repo:
        return scope.containing("/skills")
    return scope.entries  # a plain folder may itself lie in a client's


def _in_client_folders(skills: Skills, entries: list[Entry]) -> list[Entry]:
    found = (entry for entry in entries if lies_loose(skills.snapshot, entry))
    return [entry for entry in found if not skills.config.hides(entry.path)]


def _check_link(snapshot: Snapshot, link: Entry, targets: Targets) -> Iterator[Problem]:
    target = snapshot.resolve(link.path)
    repo = snapshot.repo
    if target is None and repo:
        severity = WARNING
        fault = "lies outside the repository, so other clones may lack it"
    elif target is None or targets.exists(target):
        return
    elif repo and not repo.bare and repo.ignored(target + "/"):
        severity = WARNING
        fault = "git ignores, so a fresh clone lacks it"
    else:
        severity = ERROR
        fault = "is not there, so the client finds no skill"
    message = f"this links to {quoted(snapshot.target(link))}, which {fault}"
    hint = "Point the link at a tracked folder, or remove it."
    yield Problem(FOLDER_LINK, message, hint, path=link.path, severity=severity)


def _check_file(snapshot: Snapshot, path: str, text: str) -> Iterator[Problem]:
    if _is_flat_skill(snapshot.in_context(path), text):
        folder = join(folder_of(path), _fields(text)["name"] or "my-skill")
        hint = f"Make the folder {quoted(folder)}. " + _move(path, join(folder, SKILL_FILE))
        message = "this file has no folder of its own, so the client does not find the skill"
        yield Problem(FLAT_FILE, message, hint, path=path)
    elif _is_link_as_text(snapshot, path, text):
        message = f"this is a plain file that holds {quoted(text.strip())}, not a link, so the client finds no skill"
        hint = "Make it a link again. On Windows, git needs `core.symlinks` set to true for that."
        yield Problem(FOLDER_LINK, message, hint, path=path)


def _is_flat_skill(path: str, text: str) -> bool:
    name = base_name(path).lower()
    if name == "skill.md":  # other clients take the folder itself for a skill
        is_out_of_place = f"/{path}".endswith("/.claude/skills/" + SKILL_FILE)
    else:
        is_out_of_place = name.endswith(".md") and name != "readme.md"
    return is_out_of_place and len(_fields(text)) == 2


def _is_link_as_text(snapshot: Snapshot, path: str, text: str) -> bool:
    """Its one line starts as only a path does, or names a folder."""
    line = re.fullmatch(_LINK_TEXT, text)
    if not line or re.search(r"^\.|\.(md|txt|sh)$", base_name(path)):
        return False
    start, rest = line.groups()
    return bool(start) or snapshot.is_folder(join(folder_of(path), rest.rstrip("/")))


def _texts(snapshot: Snapshot, entries: list[Entry]) -> dict[Entry, str]:
    """Of those that are files or lead to one."""
    files = {entry: snapshot.follow(entry) for entry in entries}
    data = dict(snapshot.read(set(filter(None, files.values())), MAX_SIZE))
    return {entry: decode(data[file] or b"") for entry, file in files.items() if file}


def _fields(text: str) -> dict[str, str]:
    """The first words of `name` and `description`, even where the frontmatter is not YAML."""
    head = re.match(r"(?s)\ufeff?\s*---.*?\n---", text)
    if not head:
        return {}
    return dict(re.findall(r"\n[\"']?(name|description)[\"']?: *[\"']?([^\s\"']*)", head[0]))


def _move(path: str, right: str) -> str:
    return f"Run `git mv -- {shell_word(path)} {shell_word(right)}`."
