"""`guard init`: from nothing to guarded, saying what it did."""

import os
from collections.abc import Iterator

from guard.config.model import ignore_line
from guard.core.errors import GuardError
from guard.core.files import write_atomically
from guard.core.text import count
from guard.drift import lock
from guard.engine.options import config_loader
from guard.library.index.home import Home
from guard.library.index.indexer import Indexer
from guard.repo.git import Repo
from guard.repo.snapshots.worktree import WorkTree
from guard.setup.plain import plain_hooks
from guard.setup.runners import RUNNER_CONFIGS, under_runner
from guard.skills.find import LOCK_FILE, Skills


def init(repo: Repo, with_lock: bool, with_gitignore: bool) -> Iterator[str]:
    tree = WorkTree(repo)
    loader = config_loader()
    skills = Skills(tree, loader.load(tree))
    runner_config = next((name for name in RUNNER_CONFIGS if os.path.isfile(os.path.join(repo.root, name))), None)
    if runner_config:
        yield from under_runner(repo, runner_config)
    else:
        yield from plain_hooks(repo)
    yield f"Indexed {count(Indexer(Home(repo, loader)).update().total, 'skill')}."
    if with_lock:
        lock.write(repo.root, skills)
        yield f"Wrote {LOCK_FILE}; commit it."
    unignored = [root for root in skills.config.all_scratch_roots if not repo.ignored(root + "/x")]
    lines = list(map(ignore_line, unignored))
    if lines and with_gitignore:
        _append(os.path.join(repo.root, ".gitignore"), lines)
        yield f"Added {', '.join(lines)} to .gitignore."
    elif lines:
        yield f"Git does not ignore {', '.join(lines)} yet; `guard init --gitignore` adds the line."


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
