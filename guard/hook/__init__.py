"""`guard hook`: what git and the hook runners call. It does without click, whose import would double its time."""

from guard.core.console import say
from guard.core.errors import UsageError
from guard.core.stages import CHECK_HOOKS, REINDEX_HOOKS
from guard.core.text import quoted
from guard.hook.arguments import OPTIONS, Arguments

_REINDEXING = (*REINDEX_HOOKS, "post-commit")  # the last only where a runner hides unstaged edits from the commit hook
_NAMES = (*CHECK_HOOKS, *_REINDEXING, "runner", "edit")
_USAGE = f"Usage: guard hook {'|'.join(_NAMES)} {OPTIONS} [ARGS]..."


def main(argv: list[str]) -> int:
    if "--help" in argv[:2] or "-h" in argv[:2]:
        say(_USAGE)
        return 0
    if not argv:
        raise UsageError(f"name a hook. {_USAGE}")
    name, *words = argv
    if name == "earlier":  # only guard's own hook scripts call this
        from guard.setup import earlier

        return earlier.run(words)
    if name == "edit":
        from guard.hook.edit import edit

        return edit()
    if name not in _NAMES:
        raise UsageError(f"there is no hook {quoted(name)}. {_USAGE}")
    if name in _REINDEXING:
        from guard.hook.reindex import reindex

        return reindex(name)
    from guard.hook.checks import run

    return run(name, Arguments(words))
