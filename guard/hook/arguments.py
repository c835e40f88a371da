"""The arguments of a hook that checks."""

from collections.abc import Iterator

from guard.core.errors import UsageError
from guard.core.text import quoted

OPTIONS = "[--only GUARDS] [--strict] [--config FILE]"


class Arguments:
    def __init__(self, argv: list[str]) -> None:
        self.only: list[str] = []
        self.strict = False
        self.config_file: str | None = None
        self.from_git: list[str] = []
        words = iter(argv)
        for word in words:
            flag, _, _ = word.partition("=")
            if word == "--strict":
                self.strict = True
            elif flag == "--only":
                self.only.append(_value(word, words))
            elif flag == "--config":
                self.config_file = _value(word, words)
            elif word.startswith("--"):
                raise UsageError(f"{quoted(word)} is unknown. A hook takes {OPTIONS}")
            else:
                self.from_git.append(word)


def _value(word: str, rest: Iterator[str]) -> str:
    """Of `--flag=value` or `--flag value`."""
    _, equals, value = word.partition("=")
    if not equals:
        value = next(rest, "")
    if not value:
        raise UsageError(f"{quoted(word)} lacks its value")
    return value
