"""The library's one door. The command line, the shell, MCP, HTTP and the hooks use nothing behind it.

An agent searches and fetches all day, so what those two do not need is imported only by the method that does.
"""

from collections.abc import Collection

from guard.config.loader import Loader
from guard.core import database
from guard.library import fetching, sessions
from guard.library.index.home import Home
from guard.library.index.indexer import Indexer
from guard.library.index.rows import Part
from guard.library.records import Comparison, Fetched, Hit, Neglected, Session, Skill, Stats, Update
from guard.library.searching import Request, search
from guard.library.sessions import Message
from guard.library.usage import USED
from guard.repo.git import Repo
from guard.repo.snapshots.snapshot import Snapshot

TOP = 5
MAX_TOP = 1000
MIN_SEARCHES = 5


class Library:
    def __init__(self, indexer: Indexer) -> None:
        self._indexer = indexer

    @classmethod
    def open(
        cls, repo: Repo | None, loader: Loader, db: str | None = None, patience: float = database.PATIENCE
    ) -> "Library":
        """The repository's library, or the one in `db`. It waits `patience` seconds for another process to finish."""
        return cls(Indexer(Home(repo, loader, db), patience))

    @property
    def named_index(self) -> str | None:
        """The file that was opened as `db`."""
        home = self._indexer.home
        return home.index if home.is_named else None

    def close(self) -> None:
        self._indexer.usage.close()

    def search(self, text: str, top: int = TOP, include_archived: bool = False) -> list[Hit]:
        """Best first."""
        return search(self._indexer, Request(text, top, include_archived))

    def fetch(
        self, name: str, revision: str | None = None, include_archived: bool = False, context: str = ""
    ) -> Fetched:
        """Exactly what was indexed. Raises RefusedError otherwise."""
        return fetching.fetch(self._indexer, name, revision, include_archived, context)

    def use(self, name: str) -> str:
        """Records that a skill was of use, and returns its id."""
        skill_id = fetching.copies_of(self._indexer, name)[0].name
        self._indexer.usage.record(USED, [skill_id])
        return skill_id

    def stats(self) -> Stats:
        from guard.library.reports import stats

        return stats(self._indexer)

    def graveyard(self, min_searches: int = MIN_SEARCHES) -> list[Neglected]:
        """Skills that are often suggested, and fetched after fewer than one suggestion in twenty."""
        from guard.library.reports import graveyard

        return graveyard(self._indexer, min_searches)

    def compare(self) -> Comparison:
        """The index beside the disk. Nothing is written."""
        from guard.library.reports import compare

        return compare(self._indexer)

    def build_if_missing(self) -> None:
        self._indexer.read(lambda store: None)

    def index(self) -> Update:
        """Brings the whole index up to date with the disk."""
        return self._indexer.update()

    def reindex(self, files: Snapshot, folders: Collection[str], and_known: bool = False) -> Update:
        """Looks only at these folders of the repository and, with `and_known`, at those that held a skill.

        `files` is what the caller has read already: git's index, or the working tree.
        """
        return self._indexer.update_part(Part("", folders, files, and_known))

    def register(self, path: str) -> Update:
        from guard.library.registry import register

        return register(self._indexer, path)

    def unregister(self, path: str) -> Update:
        from guard.library.registry import unregister

        return unregister(self._indexer, path)

    def set_status(self, name: str, status: str | None) -> list[Skill]:
        """Deprecates, archives or, for None, restores each identical copy of a skill."""
        from guard.library.lifecycle import set_status

        return set_status(self._indexer, name, status)

    def suggest(self, prompt: Message) -> list[Hit]:
        """A few hits for a user's prompt, and none where the prompt seems to need no skill."""
        return sessions.suggest(self._indexer, prompt)

    def note_mentions(self, reply: Message) -> list[str]:
        """Records, as USED, the skills that were suggested in this session and that the reply names."""
        return sessions.note_mentions(self._indexer, reply)

    def end_session(self, message: Message) -> Session:
        return sessions.end(self._indexer, message)
