"""What a push checks: scratch in every commit that the remote lacks, and the rest at the tip of each ref."""

from collections.abc import Iterable, Iterator

from guard.config.loader import Loader
from guard.config.model import NAME, Config
from guard.config.roots import config_on_disk, with_roots_of
from guard.core.errors import UsageError
from guard.core.findings import Report, merged
from guard.engine.checking import check
from guard.engine.options import Options
from guard.repo.git import Repo
from guard.repo.history.push import Push
from guard.repo.history.shares import shares
from guard.repo.history.versions import in_commits, in_index
from guard.repo.listing import FILE, Entry
from guard.repo.scope import Scope
from guard.repo.snapshots.snapshot import Snapshot
from guard.scratch.outgoing import ask, leaking_commits


def check_push(push: Push, options: Options) -> Report:
    if not push.tips and not push.trees:  # it only deletes
        return merged([])
    guarded = Config()
    leaking: set[str] = set()
    if "scratch" in options.only:
        guarded = with_roots_of(guarded, _configs(push, options.loader))
        leaking = leaking_commits(push, guarded)
    reports = []
    for scope in _scopes(push, leaking):
        config = with_roots_of(options.loader.load(scope.snapshot), [guarded])
        reports.append(check(scope, options, config))
    return merged(reports)  # refs with the same fault share its finding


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
    if repo.bare:
        return _stored(repo, loader, ["HEAD"])
    configs = []
    file = config_on_disk(repo)
    if file:
        configs.append(loader.load_file(file))
    for oid in in_index(repo, NAME):
        configs.append(_load(repo, loader, oid, "git's index"))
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
    return [_load(repo, loader, oid, f"commit {commit[:12]}") for oid, commit in versions.items()]


def _load(repo: Repo, loader: Loader, oid: str, where: str) -> Config:
    try:
        return loader.load_entry(Snapshot(repo), Entry(FILE, oid, NAME))
    except UsageError as error:
        raise UsageError(f"in {where}, {error}") from None
