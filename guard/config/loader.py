"""The one way to a config: from a snapshot or a named file, with its rule ids checked."""

from guard.config.model import NAME, Config
from guard.core.errors import UsageError, reason
from guard.core.files import read_limited
from guard.core.rule import KnownRules
from guard.repo.listing import Entry
from guard.repo.snapshots.snapshot import Snapshot

MAX_SIZE = 1 << 20


class Loader:
    """`file` stands in for every snapshot's own config. Without `remember`, nothing is written to the cache."""

    def __init__(self, known_rules: KnownRules, file: str | None = None, remember: bool = True) -> None:
        self._known_rules = known_rules
        self.file = file
        self._remember = remember
        self._last_data = b""
        self._last_config = Config()

    def load(self, snapshot: Snapshot) -> Config:
        """The config that applies to this snapshot. Raises UsageError for a bad one."""
        if self.file is not None:
            return self.load_file(self.file)
        entry = snapshot.get(NAME)
        if entry:
            return self.load_entry(snapshot, entry)
        if snapshot.get(".guard.yml"):
            raise UsageError(f".guard.yml would be ignored; rename it to {NAME}")
        return Config()

    def load_entry(self, snapshot: Snapshot, entry: Entry) -> Config:
        """One version of the config, which need not be the snapshot's own."""
        from guard.repo.cache import Cache  # SQLite, which a repository without a config does not need

        file = snapshot.follow(entry)
        if not file:
            raise UsageError(f"{NAME} is not a file of this repository")
        if not file.oid:
            return self._parse(snapshot.read_one(file, MAX_SIZE), NAME)
        cache = Cache(snapshot.repo, "config", self._remember)
        known = cache.values([file.oid])
        if known:
            return Config.from_plain(known[file.oid])
        config = self._parse(snapshot.read_one(file, MAX_SIZE), NAME)
        cache.store([(file.oid, (), config)])
        return config

    def load_file(self, path: str) -> Config:
        try:
            data = read_limited(path, MAX_SIZE)
        except OSError as error:
            raise UsageError(f"cannot read the config: {reason(error)}") from None
        return self._parse(data, path)

    def _parse(self, data: bytes | None, name: str) -> Config:
        from guard.config.reader import read  # PyYAML and pathspec, which the cache is there to spare

        if data is None:
            raise UsageError(f"{name} is larger than the limit of 1 MiB")
        if data != self._last_data:  # a language server loads the same bytes at every keystroke
            self._last_config = read(data, name, self._known_rules)
            self._last_data = data
        return self._last_config
