"""The entry point. It picks the hook or the command line, and is the one place where errors become exit codes."""

import gc
import os
import sys
from contextlib import suppress
from typing import NoReturn

from guard.console import warn
from guard.errors import GuardError, reason

INTERRUPTED = 130


def main(argv: list[str]) -> int:
    try:
        if argv[:1] == ["hook"]:
            from guard import hook

            return hook.main(argv[1:])
        if _reads_work_tree(argv):  # git lists it in the time that click takes to import
            from guard.repo.worktree import look_ahead

            look_ahead()
        from guard import cli

        return cli.main(argv)
    except KeyboardInterrupt as error:
        message, code = str(error) or "interrupted", INTERRUPTED
    except GuardError as error:
        message, code = str(error), error.exit_code
    except (OSError, MemoryError) as error:
        message, code = reason(error), GuardError.exit_code
    except Exception as error:
        if os.environ.get("GUARD_DEBUG"):
            raise
        message = f"this is a bug, and nothing has passed: {error!r}. GUARD_DEBUG=1 shows where"
        code = GuardError.exit_code
    with suppress(OSError):
        warn(message)
    return code


def _reads_work_tree(argv: list[str]) -> bool:
    """Only a guess, which costs a little time if it is wrong."""
    likely = argv[:1] == ["check"] or argv[:2] in (["skills", "index"], ["skills", "status"], ["skills", "lock"])
    return likely and not any(word.startswith(("--staged", "--range", "--db", "--help")) for word in argv)


def run() -> NoReturn:
    if sys.getfilesystemencoding() != "utf-8":  # git's paths are UTF-8 whatever the locale says
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for name in ("stdin", "stdout", "stderr"):  # closed, as by `>&-`
        if not getattr(sys, name):
            setattr(sys, name, open(os.devnull, "r+"))  # noqa: SIM115
    gc.set_threshold(200_000)  # collecting as often as the default does costs a large check a tenth of its time
    code = main(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(code)  # all is written and closed; Python's own teardown would add a tenth to a hook


if __name__ == "__main__":
    run()
