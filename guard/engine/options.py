"""What the user asked of a check, on the command line or in a hook's arguments."""

from collections.abc import Collection

from guard.config.loader import Loader
from guard.core.errors import UsageError
from guard.core.text import quoted
from guard.engine.guards import NAMES, all_rules


def config_loader(file: str | None = None, remember: bool = True) -> Loader:
    """What every command loads its config with."""
    return Loader(all_rules, file, remember)


class Options:
    """Each of `only` may hold several names, with commas between them."""

    def __init__(self, only: Collection[str] = (), strict: bool = False, config_file: str | None = None) -> None:
        self.only = [name.strip() for names in only for name in names.split(",")] or list(NAMES)
        self.strict = strict
        self.loader = config_loader(config_file)
        for name in self.only:
            if name not in NAMES:
                raise UsageError(f"--only takes any of {', '.join(NAMES)}, not {quoted(name)}")
