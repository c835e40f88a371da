"""What git ignores, where a worker can change that."""

import os
from contextlib import suppress
from pathlib import Path

from guard.core.text import decode
from guard.repo.git import Repo


def frozen_rules(repo: Repo, folder: str) -> list[str]:
    """Options for `ls-files` like `--exclude-standard`, but with a copy in `folder` of the rules outside the tree.

    An edit to those rules shows in no patch, so it must not hide a file.
    """
    home = repo.env.get("HOME") or os.path.expanduser("~")
    default = Path(repo.env.get("XDG_CONFIG_HOME") or Path(home, ".config"), "git", "ignore")
    users = decode(repo.run("config", "-z", "--path", f"--default={default}", "core.excludesFile")).rstrip("\0")
    sources = [Path(repo.root, users), Path(repo.common_dir, "info", "exclude")]  # the later one wins
    options = ["--exclude-per-directory=.gitignore"]
    for number, source in enumerate(sources):
        with suppress(OSError):  # git, too, goes on without one that it cannot read
            copy = Path(folder, f"{number}.ignore")
            copy.write_bytes(source.read_bytes())
            options.append(f"--exclude-from={copy}")
    return options


def ignored_now(git: Repo) -> set[str]:
    """The files and folders on disk that a rule matches."""
    ask = ("status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=all", "--ignored=matching", "-unormal")
    lines = decode(git.run(*ask)).split("\0")
    return {line.removeprefix("!! ").rstrip("/") for line in lines if line.startswith("!! ")}
