"""The failures that end a command, each with its exit code."""


class GuardError(Exception):
    """guard could not do its job. Never reported as a pass."""

    exit_code = 3


class UsageError(GuardError):
    """The command line or the config file is wrong."""

    exit_code = 2


class RefusedError(GuardError):
    """guard understood the request and will not carry it out."""

    exit_code = 1


def reason(error: BaseException) -> str:
    """An exception in words that a user can act on."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) or type(error).__name__
