"""The scratch that a push would give away. Only git's report and the remote's own word show that it has some."""

from collections.abc import Collection
from itertools import chain

from guard.config.model import Config
from guard.core.console import warn
from guard.core.errors import GuardError
from guard.repo.history.commits import absent_trees, brought, held, refuse_shallow, shallow_commits, walk
from guard.repo.history.memory import Memory
from guard.repo.history.push import Push
from guard.repo.history.remote import NoAnswerError
from guard.scratch.find import sieve

_LONG_HISTORY = 50_000  # commits, which take some seconds to read


def leaking_commits(push: Push, config: Config) -> set[str]:
    """The commits that bring scratch and that the remote lacks. It is asked only if there could be one."""
    memory = Memory(push.repo, {root.lower() for root in config.all_scratch_roots})
    searched = held(push.repo, memory.tips)  # git may have cleared some away since
    unread = walk(push.repo, push.tips, [*push.known, *searched])
    if _is_out_of_reach(push, unread):
        ask(push, unread, "this clone lacks part of the history that is pushed")
        unread = walk(push.repo, push.tips, [*push.known, *searched])
        refuse_shallow(push.repo, unread)
    found = memory.found | _search(push, list(unread), config)
    if unread and not push.known:  # else the search stopped at commits that it has not read
        passed = set(chain.from_iterable(unread.values()))
        memory.keep([tip for tip in dict.fromkeys([*searched, *push.tips]) if tip not in passed], found)
    if not found:
        return set()
    at_stake = [commit for commit in push.unsent() if commit in found]
    if not at_stake:
        return set()
    ask(push, at_stake, f"commit {at_stake[0][:12]} holds {found[at_stake[0]]}")
    return push.unsent().keys() & at_stake


def ask(push: Push, commits: Collection[str], why: str) -> None:
    try:
        push.ask_about(commits)
    except NoAnswerError as error:
        raise GuardError(f"{why}, and the remote cannot be asked whether it has that already. {error}") from None


def _is_out_of_reach(push: Push, commits: Collection[str]) -> bool:
    """Whether a shallow or treeless clone would have to fetch history to check these commits.

    A shallow clone can send nothing from before its boundary, so there the tracking refs are good enough.
    """
    cut = shallow_commits(push.repo).intersection(commits)
    if cut and not cut.isdisjoint(push.presumably_unsent()):
        return True
    return bool(absent_trees(push.repo, commits))


def _search(push: Push, commits: list[str], config: Config) -> dict[str, str]:
    """A scratch path for each of the commits that brings one."""
    if len(commits) >= _LONG_HISTORY:
        warn(f"searching {len(commits):,} commits for scratch")
    changes = brought(push.repo, commits, sieve(config))
    return {change.commit: change.path for change in changes if config.scratch_root(change.path)}
