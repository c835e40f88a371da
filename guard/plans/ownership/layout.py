"""What lies in a repository, as far as the meaning of `owns` depends on it."""


class Layout:
    """That of a plan with no repository, where nothing is known to exist."""

    def resolve(self, path: str) -> str | None:
        """Where a path leads through links, or None if it leaves the repository."""
        return path

    def is_file(self, path: str) -> bool:
        return False

    def is_folder(self, path: str) -> bool:
        return False

    def has_file_named(self, name: str) -> bool:
        return False

    def has_folder_named(self, name: str) -> bool:
        return False
