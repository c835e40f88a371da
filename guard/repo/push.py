"""What guard.hook imports until it calls `pre_push` and `under_runner`."""

from guard.repo.history.push import Update, parse_updates

__all__ = ["Update", "parse_updates"]
