"""What a push checks: scratch in every commit that the remote lacks, and the rest at the tip of each ref."""

from collections.abc import Iterable, Iterator

from guard.config.loader import Loader
from guard.config.model import NAME, Config
from guard.config.roots import config_on_disk, with_roots
from guard.core.console import warn
from guard.core.errors import UsageError
from guard.core.findings import Report, merged
from guard.core.text import quoted
from guard.engine.checking import check
from guard.engine.options import Options
from guard.repo.git import Repo
from guard.repo.history.push import Push
from guard.repo.history.shares import shares
from guard.repo.history.versions import in_commits, in_index
from guard.repo.scope import Scope
from guard.repo.snapshots.snapshot import Snapshot
from guard.scratch.branches import load_stored, newer_roots
from guard.scratch.outgoing import ask, leaking_commits


def check_push(push: Push, options: Options) -> Report:
    if not push.tips and not push.trees:  # it only deletes
        return merged([])
    guarded = Config()
    borrowed: dict[str, str] = {}
    leaking: set[str] = set()
    if "scratch" in options.only:
        for config in _configs(push, options.loader):
            guarded = with_roots(guarded, config.scratch_roots)
        borrowed = newer_roots(push.repo, options.loader, guarded, push.tips)
        guarded = with_roots(guarded, borrowed)
        leaking = leaking_commits(push, guarded)
    reports = []
    for scope in _scopes(push, leaking):
        config = with_roots(options.loader.load(scope.snapshot), guarded.scratch_roots)
        reports.append(check(scope, options, config))
    report = merged(reports)  # refs with the same fault share its finding
    if leaking:
        for root, branch in sorted(borrowed.items()):
            warn(f"{quoted(root)} counts as scratch, since the {NAME} of {branch} says so")
    elif report.exit_code and push.is_to_a_stranger():
        warn("every commit counts as new to a remote that was never fetched. If it has some, run `git fetch REMOTE`")
    return report


def _scopes(push: Push, leaking: set[str]) -> Iterator[Scope]:
    """Tracking refs may tell which faults in skills and plans are old, unless they would hide scratch."""
    unsent = push.presumably_unsent()
    if not leaking <= unsent.keys():
        unsent = push.unsent()
    for share in shares(push.repo, unsent, push.tips, leaking):
        yield Scope.of_history(share)
    for tree in push.trees:
        yield Scope(Snapshot.of_commit(push.repo, tree))


def _configs(push: Push, loader: Loader) -> list[Config]:
    """All whose scratch roots count. A branch that is older than the config does not know the roots of today."""
    if loader.file is not None:
        return [loader.load_file(loader.file)]
    return _checked_out(push.repo, loader) + _pushed(push, loader)


def _checked_out(repo: Repo, loader: Loader) -> list[Config]:
    configs = []
    file = config_on_disk(repo)
    if file:
        configs.append(loader.load_file(file))
    if repo.bare:
        return configs + _stored(repo, loader, ["HEAD"])
    for oid in in_index(repo, NAME):
        configs.append(load_stored(repo, loader, oid, "git's index"))
    return configs


def _pushed(push: Push, loader: Loader) -> list[Config]:
    """A config that cannot be read stops the push, unless the remote has that commit already."""
    repo = push.repo
    try:
        return _stored(repo, loader, push.tips + push.trees)
    except UsageError as error:
        _stored(repo, loader, push.presumably_unsent().keys() & push.tips)  # a new one fails again, without asking
        ask(push, push.tips, f"a pushed config cannot be read ({error})")
    return _stored(repo, loader, [*(push.unsent().keys() & push.tips), *push.trees])


def _stored(repo: Repo, loader: Loader, commits: Iterable[str]) -> list[Config]:
    versions = in_commits(repo, NAME, commits)
    return [load_stored(repo, loader, oid, f"commit {holders[0][:12]}") for oid, holders in versions.items()]
