"""The failures that end a command, each with its exit code."""


class GuardError(Exception):
    """guard could not do its job. Never reported as a pass."""

    exit_code = 3


class UsageError(GuardError):
    """The command line or the config file is wrong."""

    exit_code = 2


class ConfigError(UsageError):
    """A config file is wrong at this place."""

    def __init__(self, path: str, line: int, column: int, message: str, hint: str) -> None:
        super().__init__(at_place(path, line, column, message, hint))
        self.path = path
        self.line = line
        self.column = column
        self.message = message
        self.hint = hint


class RefusedError(GuardError):
    """guard understood the request and will not carry it out."""

    exit_code = 1


def at_place(path: str, line: int | None, column: int | None, message: str, hint: str | None) -> str:
    """A fault in a file, on one line."""
    return f"{path}:{line}:{column}: {message}. {hint}"


def reason(error: BaseException) -> str:
    """An exception in words that a user can act on."""
    if not isinstance(error, OSError) or not error.strerror:
        return str(error) or type(error).__name__
    if error.filename:
        return f"{error.filename}: {error.strerror}"
    return error.strerror
