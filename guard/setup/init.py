"""`guard init`: the hooks, and what else a clone needs."""

from collections.abc import Iterator

from guard.config.model import LOCK_FILE
from guard.core.text import count
from guard.drift import lock
from guard.engine.options import config_loader
from guard.library.library import Library
from guard.repo.snapshots.worktree import WorkTree
from guard.setup.agents import wire_agents
from guard.setup.commands import SetUp
from guard.setup.gitignore import ignore_scratch
from guard.setup.managers import choice
from guard.skills.find import Skills


def steps(set_up: SetUp, with_lock: bool, with_gitignore: bool, with_agents: bool) -> Iterator[str]:
    repo = set_up.repo
    tree = WorkTree(repo)
    loader = config_loader()
    config = loader.load(tree)
    yield from set_up.hooks(choice.preferred)
    yield f"Indexed {count(Library.open(repo, loader).index().total, 'skill')}."
    if with_lock:
        lock.write(repo.root, Skills(tree, config))
        yield f"Wrote {LOCK_FILE}; commit it."
    yield from ignore_scratch(repo, config, with_gitignore)
    if with_agents:
        wiring = wire_agents(repo.root, set_up.write, config.clients)
        yield from wiring.lines
        set_up.is_done = set_up.is_done and wiring.is_done
    yield from set_up.verdict()
