"""Setting up under pre-commit or prek, whose config guard never edits."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from importlib import metadata
from urllib.parse import urlsplit
from urllib.request import url2pathname

from guard.core.errors import GuardError
from guard.core.stages import CHECK_HOOKS, REINDEX_HOOKS
from guard.core.text import decode, one_line
from guard.engine.guards import NAMES
from guard.repo.git import Repo
from guard.repo.porcelain import hooks_folders
from guard.setup import scripts
from guard.setup.plain import plain_hooks

RUNNER_CONFIGS = ("prek.toml", ".pre-commit-config.yaml", ".pre-commit-config.yml")
# Runners show a pre-push hook only the first ref, and have no stage for `git am`.
_BEYOND_RUNNERS = ("pre-push", "pre-applypatch")
_HOOK_ID = r"""\bid["']?\s*[:=]\s*["']?(guard(?:-skills|-scratch|-plans|-reindex)?)(?![\w-])"""
_CHECK_STAGES = [hook for hook in CHECK_HOOKS if hook != "pre-applypatch"]
_REINDEX_STAGES = list(REINDEX_HOOKS)


def under_runner(repo: Repo, config_name: str) -> Iterator[str]:
    folder = hooks_folders(repo)[0]
    only_prek = config_name != ".pre-commit-config.yaml" or (shutil.which("prek") and not shutil.which("pre-commit"))
    runner = scripts.runner_of(os.path.join(folder, "pre-commit")) or ("prek" if only_prek else "pre-commit")
    with open(os.path.join(repo.root, config_name), encoding="utf-8", errors="replace") as file:
        settings = re.sub(r"(?m)(^|\s)#.*", "", file.read())
    ids = set(re.findall(_HOOK_ID, settings))
    yield f"This repository uses {runner}."
    if not ids - {"guard-reindex"}:
        yield from plain_hooks(repo, _BEYOND_RUNNERS)
        source, listed = _published_at(), re.search(r"(?m)^( *)- ", settings)
        yield f"Commits are not guarded yet. Add this to the repos in {config_name}, then run `guard init` again:"
        yield from ("", *_lines_to_add(source, config_name.endswith(".toml"), listed[1] if listed else "  "), "")
        if not source:
            yield "They need `guard` on everyone's PATH. With guard's git URL as `repo`, the runner installs it itself."
        elif os.path.isdir(source["repo"]):
            yield "That `repo` is a folder on this machine. For a team, put guard's git URL there."
        return
    stages = _CHECK_STAGES + _REINDEX_STAGES
    command = [runner, "install", *(f"--hook-type={stage}" for stage in stages)]
    taken = _CHECK_STAGES + _REINDEX_STAGES * ("guard-reindex" in ids)
    if re.search(r"\bstages\b", settings):  # the config may narrow the manifest's stages
        taken = [stage for stage in taken if stage == "pre-commit" or stage in settings]
    if shutil.which(runner):
        for step in ([runner, "validate-config", config_name], command):
            done = subprocess.run(step, cwd=repo.root, capture_output=True, text=True, errors="replace", check=False)
            if done.returncode:
                raise GuardError(f"`{runner} {step[1]}` failed: {one_line(done.stdout + done.stderr)}")
        scripts.uninstall(folder, taken)  # plain hooks left from `guard install` would check everything twice
        yield f"Installed {runner}'s hooks: {', '.join(stages)}."
    else:
        yield f"Commits are not guarded yet: {runner} is not on PATH. Install it, then run `{' '.join(command)}`."
    yield from plain_hooks(repo, [hook for hook in scripts.HOOKS if hook in _BEYOND_RUNNERS or hook not in taken])
    if "guard" not in ids and (absent := [name for name in NAMES if f"guard-{name}" not in ids]):
        yield f"Commits are not checked for {' or '.join(absent)}; the hook id `guard` checks all three."


def _published_at() -> dict[str, str] | None:
    """The repository and commit that this guard was installed from, if it came from one."""
    origin = json.loads(metadata.distribution("frugal-guard").read_text("direct_url.json") or "{}")
    url, commit = origin.get("url", ""), origin.get("vcs_info", {}).get("commit_id")
    if "dir_info" in origin and os.path.exists(os.path.join(folder := url2pathname(urlsplit(url).path), ".git")):
        clone = Repo.find(folder, foreign=True)
        url, commit = folder, clone and clone.head
        if clone and commit and clone.words("for-each-ref", "--contains", commit, "refs/remotes/origin/"):
            url = decode(clone.run("remote", "get-url", "origin")).strip()
    # These lines get committed, so a token in the URL has to stay behind.
    return {"repo": re.sub(r"^(https?://)[^/@]*@", r"\1", url), "rev": commit} if commit else None


def _lines_to_add(source: dict[str, str] | None, as_toml: bool, indent: str) -> Iterator[str]:
    hooks: list[dict[str, object]] = [{"id": "guard"}, {"id": "guard-reindex"}]
    repo: dict[str, object] = {**source} if source else {"repo": "local"}
    if not source:
        entries = ("guard hook runner", _CHECK_STAGES), ("sh -c 'guard hook post-checkout || true'", _REINDEX_STAGES)
        for hook, (entry, stages) in zip(hooks, entries, strict=True):
            hook |= {"name": hook["id"], "entry": entry, "language": "system", "stages": stages}
            hook |= {"always_run": True, "pass_filenames": False, "verbose": hook["id"] == "guard"}
    if as_toml:
        for title, table in (("[[repos]]", repo), *(("[[repos.hooks]]", hook) for hook in hooks)):
            yield from (title, *(f"{key} = {json.dumps(value)}" for key, value in table.items()))
        return
    import yaml

    text = yaml.safe_dump([{**repo, "hooks": hooks}], sort_keys=False, width=200)
    yield from (indent + line for line in text.splitlines())
