"""A private place for git's objects, so that a run can record files without adding them to the repository."""

import copy
import hashlib
import os
from collections.abc import Collection, Mapping

from guard.core.errors import GuardError
from guard.core.files import write_atomically
from guard.core.paths import parents
from guard.core.text import encode
from guard.repo.changes import RAW_DIFF, Change, parse_raw
from guard.repo.git import Call, Repo
from guard.repo.runs.ignoring import frozen_rules

_CONFIG = {
    "core.fsmonitor": "",  # a monitor can lag behind the disk
    "core.ignoreStat": "false",
    "core.quotePath": "false",
    "core.safecrlf": "false",
    "core.sparseCheckout": "false",
    "core.splitIndex": "false",  # that would put a file in git's own directory
    "apply.ignoreWhitespace": "no",
    "apply.whitespace": "nowarn",
    "submodule.recurse": "false",
}
_PATCH = ("-r", "--patch", "--binary", "--full-index", "--no-renames", "--ignore-submodules=none")
_PATHS_AT_ONCE = 100  # Windows' command line is short


class Store:
    """Lives in `folder`, and can read the repository's objects too. Each of its git processes gets `env`."""

    def __init__(self, folder: str, repo: Repo | None, env: Mapping[str, str], scratch: str) -> None:
        self.folder = folder
        self._objects = os.path.join(folder, "objects")
        os.makedirs(os.path.join(self._objects, "info"), exist_ok=True)
        self.repo = copy.copy(repo or _stand_in(folder))
        config = {**_CONFIG, "core.hooksPath": os.path.join(folder, "no-hooks")}
        self.repo.env = {**self.repo.env, **env, **_as_variables(config, self.repo.env)}
        self._lenders: list[str] = []
        self.borrow_objects(self.repo)
        self.ignore_options = [*frozen_rules(self.repo, folder), f"--exclude=/{scratch}"]
        self._git = self.git(self.repo.root, self.index_file("none"))

    def borrow_objects(self, repo: Repo) -> None:
        self._lenders.append(os.path.join(repo.common_dir, "objects") + "\n")
        write_atomically(os.path.join(self._objects, "info", "alternates"), encode("".join(self._lenders)))

    def index_file(self, name: str) -> str:
        return os.path.join(self.folder, f"{name}.index")

    def git(self, root: str, index_file: str) -> Repo:
        """Git with this working tree and this index."""
        git = copy.copy(self.repo)
        git.root = root
        git.env = {
            **self.repo.env,
            "GIT_DIR": self.repo.git_dir,
            "GIT_WORK_TREE": root,
            "GIT_INDEX_FILE": index_file,
            "GIT_OBJECT_DIRECTORY": self._objects,
        }
        return git

    def users_state(self) -> bytes:
        """A digest of the user's index, HEAD, branches and stash."""
        staged = self.repo.run("ls-files", "-sz")
        refs = self.repo.run("for-each-ref", "--format=%(HEAD) %(refname) %(objectname)", "refs/heads", "refs/stash")
        return hashlib.sha256(staged + refs + encode(self.head())).digest()

    def head(self) -> str:
        """The user's last commit, or the empty tree before the first."""
        return self.repo.commit("HEAD") or self.repo.empty_tree

    def committed_since(self, head: str | None) -> set[str]:
        """The paths that differ between that `head()` and today's. None do if git no longer has it."""
        try:
            return {change.path for change in self.changes(head or self.head(), self.head())}
        except GuardError:
            return set()

    def changes(self, before: str, after: str) -> list[Change]:
        """Between two trees."""
        if before == after:
            return []
        return list(parse_raw(self._git.run("diff-tree", "-r", *RAW_DIFF, before, after, "--")))

    def patch(self, before: str, after: str, paths: Collection[str]) -> bytes:
        """What happened to these paths between two trees, for `git apply`."""
        # Where a file has become a folder, its path already names all that is in it.
        tops = sorted(path for path in paths if not any(folder in paths for folder in parents(path)))
        batches = (tops[at : at + _PATHS_AT_ONCE] for at in range(0, len(tops), _PATHS_AT_ONCE))
        return b"".join(self._git.run("diff-tree", *_PATCH, before, after, "--", *batch) for batch in batches)


def _stand_in(folder: str) -> Repo:
    """An empty repository, which lets git compare a folder that is in none."""
    path = os.path.join(folder, "repository")
    Call(("init", "--quiet", "--template=", path), folder, dict(os.environ)).output()
    repo = Repo.find(path, foreign=True)
    if not repo:
        raise GuardError(f"git did not make a repository in {path}")
    return repo


def _as_variables(config: Mapping[str, str], env: Mapping[str, str]) -> dict[str, str]:
    """Our settings go after those that the user gives in this way."""
    first = int(env.get("GIT_CONFIG_COUNT") or 0)
    variables = {"GIT_CONFIG_COUNT": str(first + len(config))}
    for number, (key, value) in enumerate(config.items(), first):
        variables[f"GIT_CONFIG_KEY_{number}"] = key
        variables[f"GIT_CONFIG_VALUE_{number}"] = value
    return variables
