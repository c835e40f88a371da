"""The library's one door, for the command line, the shell, MCP and HTTP.

An agent searches and fetches all day. The code that looks at the working tree would add a tenth to the time of
either, so only the methods that need it import it.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from guard.core import database
from guard.core.console import warn
from guard.library import fetching, sessions
from guard.library.index.home import ConfigLoader, Home
from guard.library.index.store import Store
from guard.library.records import Comparison, Fetched, Hit
from guard.library.rows import Row
from guard.library.searching import Request, search
from guard.library.sessions import Message, Session
from guard.library.updates import Skill, Update
from guard.library.usage import USED
from guard.repo.git import Repo

if TYPE_CHECKING:
    from guard.library.reports import Neglected, Stats

TOP = 5
MAX_TOP = 1000
MIN_SEARCHES = 5
_WITHOUT_AN_INDEX = "To use a STALE skill here, read its SKILL.md; `guard skills search --json` gives the folder"

Value = TypeVar("Value")


class Library:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._in_memory: Store | None = None

    @classmethod
    def open(cls, repo: Repo | None, loader: ConfigLoader, db: str | None = None) -> "Library":
        """The repository's library, or the one in `db`."""
        return cls(Home(repo, loader, db, database.PATIENCE))

    @property
    def named_index(self) -> str | None:
        """The file that was opened as `db`."""
        if self._home.is_named:
            return self._home.index
        return None

    def close(self) -> None:
        self._home.usage.close()

    def search(self, text: str, top: int = TOP, include_archived: bool = False) -> list[Hit]:
        """Best first."""
        request = Request(text, top, include_archived)
        return self._read(lambda store: search(self._home, store, request))

    def fetch(
        self, name: str, revision: str | None = None, include_archived: bool = False, context: str = ""
    ) -> Fetched:
        """Exactly what was indexed. Raises RefusedError otherwise."""
        copies = self._copies_of(name)
        fetching.refuse_unwanted(copies[0], name, revision, include_archived)
        return fetching.load(self._home, copies, name, context)

    def use(self, name: str) -> str | None:
        """Records that a skill was of use, and returns its id. A sandbox records nothing, and gives None."""
        skill_id = self._copies_of(name)[0].name
        if self._home.is_sandboxed():
            return None
        self._home.usage.record(USED, [skill_id])
        return skill_id

    def suggest(self, prompt: Message) -> list[Hit]:
        """A few hits for a user's prompt, and none where the prompt seems to need no skill."""
        return self._read(lambda store: sessions.suggest(self._home, store, prompt))

    def note_mentions(self, reply: Message) -> list[str]:
        """Records, as USED, the skills that were suggested in this session and that the reply names."""
        return sessions.note_mentions(self._home.usage, reply)

    def end_session(self, message: Message) -> Session:
        update = self.index()
        return sessions.end(self._home.usage, message, [skill.skill_id for skill in update.added + update.changed])

    def stats(self) -> "Stats":
        from guard.library.reports import stats

        return stats(self._home, self._read(Store.rows))

    def graveyard(self, min_searches: int = MIN_SEARCHES) -> list["Neglected"]:
        """Skills that are often suggested, and fetched after fewer than one suggestion in twenty."""
        from guard.library.reports import graveyard

        return graveyard(self._home, self._read(Store.rows), min_searches)

    def compare(self) -> Comparison:
        """The index beside the disk. Nothing is written."""
        from guard.library.reports import compare

        return compare(self._home)

    def build_if_missing(self) -> None:
        self._read(lambda store: None)

    def index(self) -> Update:
        """Brings the whole index up to date with the disk."""
        from guard.library.index.updating import update_whole

        try:
            update = update_whole(self._home)
        except database.OutOfReachError as error:
            raise database.OutOfReachError(f"{error}. {_WITHOUT_AN_INDEX}") from None
        self._in_memory = None
        return update

    def register(self, path: str) -> Update:
        from guard.library.registry import register

        register(self._home, path)
        return self.index()

    def unregister(self, path: str) -> Update:
        from guard.library.registry import unregister

        unregister(self._home, path)
        return self.index()

    def set_status(self, name: str, status: str | None) -> list[Skill]:
        """Deprecates, archives or, for None, restores each identical copy of a skill."""
        from guard.library.lifecycle import set_status

        return set_status(self._home, self._copies_of(name), status)

    def _copies_of(self, name: str) -> list[Row]:
        return self._read(lambda store: fetching.copies_of(self._home, store, name))

    def _read(self, work: Callable[[Store], Value]) -> Value:
        """Builds a missing index first: in memory, where none can be written."""

        def on_whole_index(store: Store) -> Value:
            if not store.is_built():
                from guard.library.index.updating import build

                build(self._home, store)
            return work(store)

        if not self._in_memory:
            try:
                return self._home.with_store(on_whole_index, writes=False)
            except database.OutOfReachError as error:
                warn(f"{error}; using a temporary one")
                self._in_memory = Store.in_memory()
        with database.diagnosed():
            return on_whole_index(self._in_memory)
