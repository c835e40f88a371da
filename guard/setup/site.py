"""One working tree, as git sees it when it looks for hooks."""

import os
import shutil
import subprocess
from functools import cache, cached_property
from typing import NamedTuple

from guard.core.errors import GuardError
from guard.core.files import relative_to
from guard.core.text import decode, one_line, shell_word
from guard.repo.git import Repo
from guard.setup.routes import Gap

_LONGEST_FILE = 1 << 22


class Setting(NamedTuple):
    scope: str
    key: str
    value: str


class Site:
    """With `files_only`, the programs that hooks need are taken to be there, and the environment to be empty.

    That view says whether the files are right, which is what an edit can mend, and it starts nothing but git.
    """

    def __init__(self, repo: Repo, files_only: bool = False) -> None:
        self.repo = repo
        self.root = repo.root
        self.files_only = files_only
        # Every file that an answer has depended on. Git names its config files only once they hold something.
        self.watched = {os.path.expanduser("~/.gitconfig"), os.path.join(config_home(), "git", "config")}
        self.settings = self._read_settings()
        self.hooks_path = self.setting("core.hookspath")
        asked = decode(repo.run("rev-parse", "--git-path", "hooks")).removesuffix("\n")
        self.watched.add(os.path.join(repo.root, asked))
        self.folder = os.path.realpath(os.path.join(repo.root, asked))

    def _read_settings(self) -> list[Setting]:
        fields = decode(self.repo.run("config", "--list", "--show-scope", "--show-origin", "-z")).split("\0")
        settings = []
        for scope, origin, entry in zip(fields[0::3], fields[1::3], fields[2::3], strict=False):
            if origin.startswith("file:"):
                self.watched.add(self.path(origin.removeprefix("file:")))
            key, has_value, value = entry.partition("\n")
            if not has_value:
                value = "true"
            settings.append(Setting(scope, key, value))
        return settings

    def setting(self, key: str) -> Setting | None:
        return next((each for each in reversed(self.settings) if each.key == key), None)

    def is_off(self, key: str) -> bool:
        setting = self.setting(key)
        return setting is not None and setting.value.lower() in ("false", "no", "off", "0", "")

    def unset(self, key: str) -> str:
        """The command that removes a setting from the file that holds it."""
        setting = self.setting(key)
        if setting and setting.scope in ("system", "global", "worktree"):
            return f"git config --{setting.scope} --unset-all {shell_word(key)}"
        return f"git config --unset-all {shell_word(key)}"

    def edit(self, *paths: str) -> str:
        """The command that opens files in which only the user can decide what to change."""
        return " ".join(["${EDITOR:-vi}", *(shell_word(self.shown(path)) for path in paths)])

    @property
    def nearest(self) -> str:
        """The hooks folder or, until that is made, the nearest thing above it."""
        path = self.folder
        while not os.path.exists(path) and path != os.path.dirname(path):
            path = os.path.dirname(path)
        return path

    @cached_property
    def hooks_off(self) -> Gap | None:
        if not self.hooks_path:
            return None
        if self.hooks_path.value and os.path.isdir(self.nearest):
            return None
        problem = f"core.hooksPath is `{self.hooks_path.value}`, which cannot be a folder here, so hooks are off"
        return Gap(problem, self.unset("core.hookspath"))

    @property
    def is_private(self) -> bool:
        """Whether the hooks folder belongs to this clone alone."""
        return relative_to(os.path.realpath(self.repo.common_dir), self.folder) is not None

    @property
    def is_in_tree(self) -> bool:
        return not self.is_private and relative_to(self.root, self.folder) is not None

    @property
    def is_shared(self) -> bool:
        """Whether other repositories may use the hooks folder too."""
        return not self.is_private and not self.is_in_tree

    @property
    def is_linked(self) -> bool:
        """Whether `git worktree add` made this working tree."""
        return self.repo.git_dir != self.repo.common_dir

    def path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.root, name))

    def hook(self, stage: str) -> str:
        return os.path.join(self.folder, stage)

    def shown(self, path: str) -> str:
        return relative_to(self.root, path) or path

    def exists(self, path: str) -> bool:
        self.watched.add(path)
        return os.path.exists(path)

    def first_of(self, names: list[str]) -> str | None:
        return next(filter(self.exists, map(self.path, names)), None)

    def is_executable(self, path: str) -> bool:
        return self.exists(path) and os.path.isfile(path) and os.access(path, os.X_OK)

    def read(self, path: str) -> str:
        """A file's text, which is empty if there is no such file."""
        if not self.exists(path) or not os.path.isfile(path):
            return ""
        with open(path, "rb") as file:
            return decode(file.read(_LONGEST_FILE))

    def tracks(self, path: str) -> bool:
        return bool(self.repo.run("ls-files", "--", path))

    def variable(self, name: str) -> str:
        if self.files_only:
            return ""
        return os.environ.get(name, "")

    def find(self, *programs: str) -> str | None:
        """The first that can be started, each being a name on PATH or a path."""
        for program in programs:
            if "/" in program:
                program = self.path(os.path.expanduser(program))
            found = shutil.which(program)
            if found:
                return found
        return None

    def lacks(self, *programs: str) -> bool:
        return not self.files_only and not self.find(*programs)

    def lacks_guard(self, program: str = "guard") -> bool:
        if self.files_only:
            return False
        found = self.find(program)
        return not found or not _is_guard(found)

    def call(self, program: str, *args: str) -> None:
        """Has a hook manager do something."""
        done = subprocess.run([program, *args], cwd=self.root, stdin=subprocess.DEVNULL, capture_output=True)
        if done.returncode:
            command = " ".join([os.path.basename(program), *args])
            raise GuardError(f"`{command}` failed: {one_line(decode(done.stdout + done.stderr))}")


def config_home() -> str:
    return os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")


@cache
def _is_guard(program: str) -> bool:
    """Other programs have this name too, and ours may have lost its Python."""
    try:
        done = subprocess.run([program, "--version"], stdin=subprocess.DEVNULL, capture_output=True)
    except OSError:
        return False
    return done.stdout.startswith(b"guard ")
