"""Skills that lie in a plugin where Claude Code does not look for them."""

from collections.abc import Iterator, Sequence

from guard.core.paths import folder_of, join, parents
from guard.core.rule import Problem
from guard.core.text import quoted
from guard.plugins import rules
from guard.plugins.find import CLAUDE_FOLDER
from guard.plugins.model import Plugin
from guard.plugins.tree import Tree
from guard.skills.find import SKILL_FILE, is_skill_file

_MISPLACED = f"{CLAUDE_FOLDER}/skills"


def skill_files(tree: Tree, folder: str) -> list[str]:
    """Those that `check_layout` may find fault with."""
    entries = tree.snapshot.under(join(folder, "skills")) + tree.snapshot.under(join(folder, _MISPLACED))
    return [entry.path for entry in entries if is_skill_file(entry.path)]


def check_layout(tree: Tree, folder: str, plugins: Sequence[Plugin], files: Sequence[str]) -> Iterator[Problem]:
    """`plugins` are all that share the folder, which may be none, and `files` the SKILL.md files to look at."""
    is_list_known = bool(plugins) and not any(plugin.manifest and plugin.manifest.fault for plugin in plugins)
    default = join(folder, "skills")
    misplaced = join(folder, _MISPLACED)
    listed = [path for plugin in plugins for path in plugin.listed("skills")]
    searched = {tree.snapshot.resolve(path) for path in (default, *listed)}
    for path in files:
        skill = folder_of(path)
        if skill in searched or folder_of(skill) in searched:
            continue
        if path.startswith(misplaced + "/"):
            message = f"Claude Code does not look for skills inside `{CLAUDE_FOLDER}/`"
            yield Problem(rules.SKILL_MISPLACED, message, f"Move it to {quoted(default)}.", path=path)
        elif is_list_known and path.startswith(default + "/") and not _is_part_of_another(tree, skill, folder):
            message = "this skill is more than one folder below `skills/` and not listed; Claude Code does not load it"
            written = "./" + skill.removeprefix(folder).lstrip("/")
            hint = f"Move it up, or add {quoted(written)} to the plugin's `skills`."
            yield Problem(rules.SKILL_UNLISTED, message, hint, path=path)


def _is_part_of_another(tree: Tree, skill: str, plugin_folder: str) -> bool:
    """As an example or a chapter of a skill, or as a skill of a plugin further down."""
    for folder in parents(skill):
        if folder == plugin_folder:
            break
        if tree.file(join(folder, SKILL_FILE)) or tree.is_folder(join(folder, CLAUDE_FOLDER)):
            return True
    return tree.is_folder(join(skill, CLAUDE_FOLDER))
