"""What every way of keeping hooks has to answer."""

from collections.abc import Iterator, Sequence

from guard.setup.editing.change import Change
from guard.setup.site import Site


class Manager:
    """As it stands, this is no manager at all: plain hooks, in a folder that belongs to this clone."""

    name = ""
    path = ""  # of its config, if guard's entries go in one
    needs_consent = True  # whether its changes wait for --write
    hides_edits = False  # whether it takes unstaged edits off the disk while a commit is checked

    def __init__(self, site: Site) -> None:
        self.site = site

    def stages(self) -> Sequence[str]:
        """Those where it is the one to call guard. The others get plain hooks."""
        return ()

    def changes(self) -> list[Change]:
        """The edits after which it calls guard."""
        return []

    def activate(self, write: bool) -> Iterator[str]:
        """Has it install its hooks where they are missing, and says what was done."""
        return iter(())

    def fix(self) -> str:
        """The command that sets guard up under it."""
        if self.site.repo.bare:
            return "guard install"
        if self.needs_consent and self.changes():
            return "guard init --write"
        return "guard init"

    def scripts(self) -> str | None:
        """The folder of the user's that holds a script for each stage, if there is one."""
        return None
