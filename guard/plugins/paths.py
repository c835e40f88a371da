"""The paths that manifests and marketplaces name: how they are written, and whether anything is there."""

import re
from collections.abc import Iterator

from guard.core.nodes import MAPPING
from guard.core.paths import join
from guard.core.rule import Problem
from guard.core.text import quoted, shorten
from guard.plugins import rules
from guard.plugins.fields import PLUGIN_LOST
from guard.plugins.model import Plugin, inside, paths_in
from guard.plugins.tree import Tree
from guard.plugins.values import Value
from guard.skills.find import SKILL_FILE, is_skill_file

# The fields of a manifest or an entry that take paths, with what is lost if one is dead.
PARTS = {
    "skills": "these skills",
    "agents": "this agent",
    "commands": "these commands",
    "hooks": "these hooks",
    "mcpServers": "these servers",
    "lspServers": "these servers",
    "outputStyles": "these styles",
}
_PATHS_ONLY = ("skills", "agents")
_SUFFIXES = {"agents": ".md", "hooks": ".json"}
_OWN_ROOT = r"^\$\{?CLAUDE_PLUGIN_ROOT\}?/"


def check_parts(tree: Tree, plugin: Plugin) -> Iterator[Problem]:
    for key in PARTS:
        for declared in plugin.declared(key):
            if not declared.is_text and (key in _PATHS_ONLY or declared.node.kind is not MAPPING):
                message = f"`{key}` holds {declared.node.describe()}, not a path; {PLUGIN_LOST}"
                yield declared.problem(rules.FIELD, message, 'Write `["./first", "./second"]`, or remove the field.')
            for value in paths_in(key, declared):
                problem = _check_part(tree, plugin.folder, key, value)
                if problem:
                    yield problem


def _check_part(tree: Tree, folder: str, key: str, value: Value) -> Problem | None:
    written = value.text
    if key == "mcpServers" and written.startswith(("https://", "http://")):
        return None  # a bundle to download
    if key == "skills" and written == ".":
        return None
    path = inside(folder, written)
    if path is None or not is_well_written(written):
        return badly_written(tree, folder, value, "plugin", "Claude Code refuses it")
    suffix = _SUFFIXES.get(key)
    if suffix and (not written.endswith(suffix) or tree.is_folder(path)):
        message = f"`{key}` takes `{suffix}` files, and {quoted(written)} is not one; {PLUGIN_LOST}"
        return value.problem(rules.PATH_FORM, message, "Name each file. Those in the default place need no mention.")
    outcome = f"Claude Code loses {PARTS[key]}"
    if key == "skills":
        return _check_skills(tree, folder, value, path, outcome)
    if tree.is_missing(path):
        return dead(tree, value, path, outcome)
    return None


def check_codex_skills(tree: Tree, plugin: Plugin) -> Iterator[Problem]:
    for value in plugin.for_codex.get("skills").one_or_many:
        problem = _check_codex_path(tree, plugin.folder, value)
        if problem:
            yield problem


def _check_codex_path(tree: Tree, folder: str, value: Value) -> Problem | None:
    """In place of a path that is badly written, Codex takes the default folder."""
    outcome = "Codex loses these skills"
    path = inside(folder, value.text)
    is_default = path == join(folder, "skills")
    if path == folder:
        return None
    if path is None or not (is_default or is_well_written(value.text)):
        return badly_written(tree, folder, value, "plugin", outcome)
    if is_default and tree.is_missing(path) and not _has_skills(tree, folder):
        return None  # manifests that are generated name it also for a plugin that has no skills to lose
    return _check_skills(tree, folder, value, path, outcome)


def _has_skills(tree: Tree, folder: str) -> bool:
    return any(is_skill_file(entry.path) for entry in tree.snapshot.under(folder))


def _check_skills(tree: Tree, folder: str, value: Value, path: str, outcome: str) -> Problem | None:
    if tree.is_missing(path):
        return dead(tree, value, path, outcome)
    if tree.file(path):
        message = f"`skills` takes folders, and {quoted(value.text)} is a file; {outcome}"
        problem = value.problem(rules.PATH_FORM, message, f"Name the folder that holds the {SKILL_FILE}.")
        if is_skill_file(path):
            return problem._replace(edits=value.replaced_by(value.text.removesuffix(SKILL_FILE)))
        return problem
    if path not in (folder, join(folder, "skills")) and _holds_only_leftovers(tree, path):
        message = f"{quoted(value.text)} holds no {SKILL_FILE}; {outcome}"
        return value.problem(rules.DEAD_PATH, message, "Restore it, or remove the path.")
    return None


def _holds_only_leftovers(tree: Tree, folder: str) -> bool:
    """A folder with nothing but a placeholder is waiting for skills, and a link or a submodule may bring some."""
    if tree.file(join(folder, SKILL_FILE)):
        return False
    entries = tree.snapshot.under(tree.snapshot.resolve(folder) or folder)
    if any(is_skill_file(entry.path) or not entry.is_file for entry in entries):
        return False
    return not all(entry.path.endswith((".gitkeep", ".keep", "README.md")) for entry in entries)


def is_well_written(written: str) -> bool:
    return written.startswith("./") and "\\" not in written


def badly_written(tree: Tree, folder: str, value: Value, whole: str, outcome: str) -> Problem:
    """For a path that is not well written, or leads out of the `whole` that lies in `folder`."""
    meant = re.sub(_OWN_ROOT, "", value.text.replace("\\", "/")).removeprefix("./")
    path = inside(folder, meant)
    if path is None:
        message = f"{quoted(value.text)} leads out of the {whole}; {outcome}"
        return value.problem(rules.PATH_FORM, message, f"Move it into the {whole}, or put a link to it there.")
    cause = "does not start with `./`"
    if "\\" in value.text:
        cause = "has a backslash"
    message = f"{quoted(value.text)} {cause}; {outcome}"
    if not meant or tree.is_missing(path):
        return value.problem(rules.PATH_FORM, message, f"Write a path from the {whole}'s folder, such as `./a/b`.")
    mended = "./" + meant.removesuffix(".")
    problem = value.problem(rules.PATH_FORM, message, f"Write {quoted(mended)}.")
    return problem._replace(edits=value.replaced_by(mended))


def dead(tree: Tree, value: Value, path: str, outcome: str) -> Problem:
    message = f"there is nothing at `{shorten(path, 200)}`; {outcome}"
    return tree.unless_ignored(value.problem(rules.DEAD_PATH, message, "Correct the path, or remove it."), path)
