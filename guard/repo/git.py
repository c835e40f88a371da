"""Finding a repository and running git's plumbing in it."""

import os
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple

from guard.core import startup
from guard.core.errors import GuardError, UsageError
from guard.core.text import decode, encode, one_line

_SETTINGS = {
    "LC_ALL": "C",  # `Lookup` reads one of git's messages
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",  # a push sends the real objects, whatever `git replace` shows
    "GIT_REPLACE_REF_BASE": "refs/guard-none/",  # before git 2.42, core.useReplaceRefs overrides the line above
}
_UNWANTED = ("GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_FLUSH")
LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")
_RELATIVE = "--path-format=relative"  # keeps a newline in a parent folder's name out of a line-based answer
_EMPTY_TREE = {
    "sha1": "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    "sha256": "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
}
_EMPTY_BLOB = {
    "sha1": "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
    "sha256": "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
}


class Answer(NamedTuple):
    code: int
    out: bytes
    err: str


class Call:
    """A git process that runs while Python does something else. Only a `piped` one takes input."""

    def __init__(
        self, args: tuple[str, ...], cwd: str, env: dict[str, str], piped: bool = False, stderr: int = subprocess.PIPE
    ) -> None:
        self.name = args[0]
        self._starter = os.getpid()
        stdin = subprocess.PIPE if piped else subprocess.DEVNULL
        try:
            self.process = subprocess.Popen(
                ("git", *args), cwd=cwd, env=env, stdin=stdin, stdout=subprocess.PIPE, stderr=stderr
            )
        except FileNotFoundError:
            raise GuardError("git is not on PATH, so nothing was checked") from None

    def is_running(self) -> bool:
        return self.process.poll() is None

    def finish(self, data: bytes | None = None) -> Answer:
        assert self._starter == os.getpid()  # a forked child must not take its parent's answer
        out, err = self.process.communicate(data)
        return Answer(self.process.returncode, out, decode(err or b"").strip())

    def ask(self, question: bytes, fields: int) -> list[bytes]:
        """The answer of a process that goes on, in so many fields that end with NUL. Fewer if the process has ended."""
        assert self.process.stdin and self.process.stdout
        answer = b""
        with suppress(OSError):
            self.process.stdin.write(question)
            self.process.stdin.flush()
            for block in iter(partial(os.read, self.process.stdout.fileno(), 1 << 16), b""):
                answer += block
                if answer.count(0) >= fields:
                    break
        return answer.split(b"\0")[:-1]

    def output(self, data: bytes | None = None, ok: tuple[int, ...] = (0,)) -> bytes:
        code, out, err = self.finish(data)
        if code not in ok:
            raise GuardError(f"git {self.name} failed: {one_line(err)}")
        return out


class Repo:
    def __init__(self, root: str, env: dict[str, str], facts: list[str], bare: bool) -> None:
        self.root = root
        self.env = env
        self.bare = bare
        self.git_dir, self.common_dir, self.hash_name, *head = facts
        self.head = next(iter(head), None)  # there is none before the first commit
        self.empty_tree = _EMPTY_TREE[self.hash_name]
        self.empty_blob = _EMPTY_BLOB[self.hash_name]
        self.oid_length = len(self.empty_blob)
        self.idle_readers: dict[int, Call] = {}  # by process id, since a forked child must not share one
        self.local_objects: set[str] = set()  # of a partial clone, those known to be here
        self._ignore_checker: Call | None = None

    @classmethod
    def find(cls, folder: str = ".", foreign: bool = False) -> "Repo | None":
        """The repository around `folder`. Git's variables locate the current one, never a `foreign` one."""
        if folder == "." and not foreign:
            started: Repo | None = startup.take_started(startup.REPO, folder)
            if started:
                return started
        return Lookup(folder, foreign).result()

    @classmethod
    def require(cls, purpose: str) -> "Repo":
        return required(cls.find(), purpose)

    @cached_property
    def is_partial(self) -> bool:
        """Whether this clone fetches objects as they are needed. Git marks each pack that came with that promise."""
        try:
            names = os.listdir(os.path.join(self.common_dir, "objects", "pack"))
        except OSError:
            return False
        return any(name.endswith(".promisor") for name in names)

    @property
    def may_be_sparse(self) -> bool:
        """Whether the disk may lack tracked folders on purpose. Git keeps the file once that has been turned off."""
        return os.path.exists(os.path.join(self.git_dir, "info", "sparse-checkout"))

    def cache_file(self, kind: str) -> str:
        return os.path.join(self.common_dir, "guard", f"{kind}-cache.db")

    def stat_index(self) -> os.stat_result | None:
        """Of the index that a commit would be made from. There is none before the first `git add`."""
        path = self.env.get("GIT_INDEX_FILE") or os.path.join(self.git_dir, "index")
        try:
            return os.stat(os.path.join(self.root, path))
        except OSError:
            return None

    def start(self, *args: str, piped: bool = False) -> Call:
        return Call(args, self.root, self.env, piped)

    def run(self, *args: str, lines: Iterable[str] | None = None, ok: tuple[int, ...] = (0,)) -> bytes:
        if lines is None:
            return self.start(*args).output(ok=ok)
        data = encode("".join(line + "\n" for line in lines))
        return self.start(*args, piped=True).output(data, ok)

    def words(self, *args: str, lines: Iterable[str] | None = None, ok: tuple[int, ...] = (0,)) -> list[str]:
        return decode(self.run(*args, lines=lines, ok=ok)).split()

    def commit(self, revision: str) -> str | None:
        """The commit that a revision names, if this clone has it."""
        found = self.words("rev-parse", "-q", "--verify", "--end-of-options", revision + "^{commit}", ok=(0, 1, 128))
        return next(iter(found), None)

    @staticmethod
    def lines_of(folder: str, name: str) -> list[str]:
        """One of git's own text files, which need not exist."""
        try:
            with open(os.path.join(folder, name), "rb") as file:
                return decode(file.read()).splitlines()
        except FileNotFoundError:
            return []

    def ignored(self, path: str) -> bool:
        """One process answers for all paths. It ends at one that it cannot judge, such as one beyond a link."""
        if "\0" in path:
            return False
        if not self._ignore_checker:
            env = {**self.env, "GIT_LITERAL_PATHSPECS": "0"}  # check-ignore refuses that setting
            args = ("check-ignore", "--stdin", "-zvn", "--no-index")
            # Nobody reads its warnings, which would fill a pipe and stop it.
            self._ignore_checker = Call(args, self.root, env, piped=True, stderr=subprocess.DEVNULL)
        fields = self._ignore_checker.ask(encode(f"./{path}\0"), fields=4)
        if len(fields) < 4:
            self._ignore_checker = None
            return False
        _source, _line, pattern, _path = fields
        return bool(pattern) and not pattern.startswith(b"!")


class Lookup:
    """Git starts looking for the repository around a folder at once."""

    def __init__(self, folder: str = ".", foreign: bool = False) -> None:
        self._folder = folder
        self._env = _environment(foreign)
        self._call = self._ask("--show-toplevel")

    def _ask(self, root: str) -> Call:
        facts = ("--git-dir", "--git-common-dir", "--show-object-format", "--quiet", "--verify", "HEAD")
        return Call(("rev-parse", _RELATIVE, root, *facts), self._folder, self._env)

    def result(self) -> Repo | None:
        code, out, err = self._call.finish()
        bare = "must be run in a work tree" in err
        if bare:
            code, out, err = self._ask("--git-dir").finish()
        if "not a git repository (or any" in err:
            return None
        if code not in (0, 1):
            raise GuardError(f"git cannot open this repository: {one_line(err)}")
        lines = decode(out).split("\n")[:-1]
        if lines[0] == _RELATIVE:
            raise GuardError("guard needs git 2.31 or newer")
        here = os.path.realpath(self._folder)
        root, *folders = (os.path.normpath(os.path.join(here, line)) for line in lines[:3])
        return Repo(root, self._env, folders + lines[3:], bare)


def required(repo: Repo | None, purpose: str) -> Repo:
    if not repo:
        raise UsageError(f"{purpose} needs a git repository, and this folder is not in one")
    return repo


def _environment(foreign: bool) -> dict[str, str]:
    dropped = set(_UNWANTED)
    if foreign:
        dropped.update(LOCATIONS)
    env = {name: value for name, value in os.environ.items() if name not in dropped} | _SETTINGS
    for name in ("GIT_DIR", "GIT_WORK_TREE"):  # later calls run from the top level
        if env.get(name):
            env[name] = os.path.abspath(env[name])
    return env
