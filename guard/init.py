"""`guard init`: from nothing to guarded, saying what it did."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from importlib import metadata

from guard import config, install
from guard.errors import GuardError
from guard.files import relative_to, write_atomically
from guard.options import GUARDS
from guard.repo.git import Repo
from guard.repo.porcelain import hooks_folders, hooks_path
from guard.repo.worktree import WorkTree
from guard.skills import lock
from guard.skills.find import LOCK_FILE, Skills
from guard.skills.index.home import Home
from guard.skills.index.indexer import Indexer
from guard.text import count

_RUNNER_CONFIGS = ("prek.toml", ".pre-commit-config.yaml", ".pre-commit-config.yml")
# Runners show a pre-push hook only the first ref, and have no stage for `git am`.
_BEYOND_RUNNERS = ("pre-push", "pre-applypatch")
_HOOK_ID = r"""\bid["']?\s*[:=]\s*["']?(guard(?:-skills|-scratch|-plans|-reindex)?)(?![\w-])"""
_CHECK_STAGES = ["pre-commit", "pre-merge-commit", "pre-push"]
_REINDEX_STAGES = ["post-checkout", "post-merge", "post-rewrite"]


def init(repo: Repo, with_lock: bool, with_gitignore: bool) -> Iterator[str]:
    tree = WorkTree(repo)
    skills = Skills(tree, config.load(tree))
    runner_config = next((name for name in _RUNNER_CONFIGS if os.path.isfile(os.path.join(repo.root, name))), None)
    if runner_config:
        yield from _under_runner(repo, runner_config)
    else:
        yield from plain_hooks(repo)
    yield f"Indexed {count(Indexer(Home(repo)).update().total, 'skill')}."
    if with_lock:
        lock.write(repo.root, skills)
        yield f"Wrote {LOCK_FILE}; commit it."
    unignored = [root for root in skills.config.all_scratch_roots if not repo.ignored(root + "/x")]
    lines = ["**/" * ("/" in root) + root + "/" for root in unignored]
    if lines and with_gitignore:
        _append(os.path.join(repo.root, ".gitignore"), lines)
        yield f"Added {', '.join(lines)} to .gitignore."
    elif lines:
        yield f"Git does not ignore {', '.join(lines)} yet; `guard init --gitignore` adds the line."


def plain_hooks(repo: Repo, hooks: Sequence[str] = install.HOOKS) -> Iterator[str]:
    for folder in hooks_folders(repo):
        notes = install.install(folder, hooks)
        yield f"Installed plain hooks in {relative_to(os.getcwd(), folder) or folder}: {', '.join(hooks)}."
        yield from notes
    if (setting := hooks_path(repo)) and not os.path.isabs(setting):
        yield f"core.hooksPath is relative, so a new worktree is unguarded until it has {setting}; run this there too."


def _under_runner(repo: Repo, config_name: str) -> Iterator[str]:
    folder = hooks_folders(repo)[0]
    only_prek = config_name != ".pre-commit-config.yaml" or (shutil.which("prek") and not shutil.which("pre-commit"))
    runner = install.runner_of(os.path.join(folder, "pre-commit")) or ("prek" if only_prek else "pre-commit")
    with open(os.path.join(repo.root, config_name), encoding="utf-8", errors="replace") as file:
        settings = re.sub(r"(?m)(^|\s)#.*", "", file.read())
    ids = set(re.findall(_HOOK_ID, settings))
    yield f"This repository uses {runner}."
    if not ids - {"guard-reindex"}:
        yield from plain_hooks(repo, _BEYOND_RUNNERS)
        yield f"Commits are not guarded yet. Add these lines to {config_name}, then run `guard init` again:"
        yield from ("", *_lines_to_add(config_name.endswith(".toml")), "")
        return
    stages = _CHECK_STAGES + _REINDEX_STAGES
    command = [runner, "install", *(f"--hook-type={stage}" for stage in stages)]
    taken = _CHECK_STAGES + _REINDEX_STAGES * ("guard-reindex" in ids)
    if re.search(r"\bstages\b", settings):  # the config may narrow the manifest's stages
        taken = [stage for stage in taken if stage == "pre-commit" or stage in settings]
    if shutil.which(runner):
        done = subprocess.run(command, cwd=repo.root, capture_output=True, text=True, errors="replace", check=False)
        if done.returncode:
            raise GuardError(f"`{runner} install` failed: {' '.join((done.stdout + done.stderr).split())}")
        install.uninstall(folder, taken)  # plain hooks left from `guard install` would check everything twice
        yield f"Installed {runner}'s hooks: {', '.join(stages)}."
    else:
        yield f"Commits are not guarded yet: {runner} is not on PATH. Install it, then run `{' '.join(command)}`."
    yield from plain_hooks(repo, [hook for hook in install.HOOKS if hook in _BEYOND_RUNNERS or hook not in taken])
    if "guard" not in ids and (absent := [name for name in GUARDS if f"guard-{name}" not in ids]):
        yield f"Commits are not checked for {' or '.join(absent)}; the hook id `guard` checks all three."


def _lines_to_add(as_toml: bool) -> Iterator[str]:
    """The git URL that this guard was installed from or, without one, this installation itself."""
    origin = json.loads(metadata.distribution("frugal-guard").read_text("direct_url.json") or "{}")
    hooks: list[dict[str, object]] = [{"id": "guard"}, {"id": "guard-reindex"}]
    if "vcs_info" in origin:
        repo = {"repo": origin["url"], "rev": origin["vcs_info"]["commit_id"]}
    else:
        repo = {"repo": "local"}
        entries = ("guard hook runner", _CHECK_STAGES), ("guard hook post-checkout", _REINDEX_STAGES)
        for hook, (entry, stages) in zip(hooks, entries, strict=True):
            hook |= {"name": hook["id"], "entry": entry, "language": "system", "stages": stages}
            hook |= {"always_run": True, "pass_filenames": False, "verbose": True}
    if as_toml:
        for title, table in (("[[repos]]", repo), *(("[[repos.hooks]]", hook) for hook in hooks)):
            yield from (title, *(f"{key} = {json.dumps(value)}" for key, value in table.items()))
        return
    import yaml

    text = yaml.safe_dump([{**repo, "hooks": hooks}], sort_keys=False, width=200)
    yield from ("  " + line for line in text.splitlines())


def _append(path: str, lines: list[str]) -> None:
    old = b""
    if os.path.islink(path):
        raise GuardError(f"{path} is a link, which git does not follow; add {', '.join(lines)} to a real .gitignore")
    if os.path.exists(path):
        with open(path, "rb") as file:
            old = file.read()
    if b"\0" in old:
        raise GuardError(f"{path} is UTF-16, which git cannot read; save it as UTF-8")
    newline = b"\r\n" if b"\r\n" in old else b"\n"
    gap = newline * (bool(old) and not old.endswith(b"\n"))
    write_atomically(path, old + gap + b"".join(line.encode() + newline for line in lines))
