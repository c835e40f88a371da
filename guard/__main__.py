"""The entry point. It picks the hook or the command line, and is the one place where errors become exit codes."""

import os
import sys
from contextlib import suppress
from typing import NoReturn

from guard.core import startup
from guard.core.console import warn
from guard.core.errors import GuardError, reason

INTERRUPTED = 130


def _dispatch(argv: list[str]) -> int:
    if argv[:1] == ["hook"]:
        from guard import hook

        return hook.main(argv[1:])
    needed = startup.likely_needed(argv)
    if needed:
        from guard.repo.ahead import look_ahead

        look_ahead(needed)
    from guard import cli

    return cli.main(argv)


def main(argv: list[str]) -> int:
    try:
        return _dispatch(argv)
    except KeyboardInterrupt as error:
        return _fail(str(error) or "interrupted", INTERRUPTED)
    except GuardError as error:
        return _fail(str(error), error.exit_code)
    except (OSError, MemoryError) as error:
        return _fail(reason(error), GuardError.exit_code)
    except ModuleNotFoundError as error:
        message = f"this Python lacks the module `{error.name}`, which guard needs; install guard in a complete one"
        return _fail(message, GuardError.exit_code)
    except Exception as error:
        if os.environ.get("GUARD_DEBUG"):
            raise
        message = f"this is a bug, and nothing has passed: {error!r}. GUARD_DEBUG=1 shows where"
        return _fail(message, GuardError.exit_code)


def _fail(message: str, code: int) -> int:
    with suppress(OSError):
        warn(message)
    return code


def run() -> NoReturn:
    if sys.getfilesystemencoding() != "utf-8":  # git's paths are UTF-8 whatever the locale says
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for name in ("stdin", "stdout", "stderr"):  # closed, as by `>&-`
        if not getattr(sys, name):
            setattr(sys, name, open(os.devnull, "r+"))  # noqa: SIM115
    startup.collect_rarely()
    startup.exit_at_once(main(sys.argv[1:]))


if __name__ == "__main__":
    run()
