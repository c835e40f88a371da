"""What the user asked of a check, on the command line or in a hook's arguments."""

from collections.abc import Collection

from guard import config as configs
from guard.config import Config
from guard.errors import UsageError
from guard.repo.snapshot import Snapshot
from guard.text import quoted

GUARDS = ("skills", "scratch", "plans")
CHECK_HOOKS = ("pre-commit", "pre-merge-commit", "pre-applypatch", "pre-push")
REINDEX_HOOKS = ("post-checkout", "post-merge", "post-rewrite")


class Options:
    def __init__(self, only: Collection[str] = (), strict: bool = False, config_file: str | None = None) -> None:
        self.only = [name.strip() for names in only for name in names.split(",")] or list(GUARDS)
        self.strict, self.config_file = strict, config_file
        for name in self.only:
            if name not in GUARDS:
                raise UsageError(f"--only takes any of {', '.join(GUARDS)}, not {quoted(name)}")

    def config(self, snapshot: Snapshot) -> Config:
        config = configs.load(snapshot) if self.config_file is None else configs.load_file(self.config_file)
        if config.levels:
            from guard.rules import validate

            validate(config)
        return config
