"""Putting users' text into messages, terminals and commands without letting it act."""

import re
from collections.abc import Collection, Iterable

_SHOWN = 80


def decode(raw: bytes) -> str:
    """Text that `encode` turns back into the same bytes, whatever they are."""
    return raw.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def split_nul(raw: bytes) -> list[str]:
    """Fields that each end with NUL, as git writes them with `-z`."""
    return decode(raw).split("\0")[:-1]


def well_formed(text: str) -> str:
    """Without the stand-ins for bytes that were not UTF-8, which SQLite refuses."""
    return text.encode(errors="replace").decode()


def ended(text: str, newline: str = "\n") -> str:
    """So that what is added starts on a line of its own."""
    if not text or text.endswith("\n"):
        return text
    return text + newline


def one_line(text: str) -> str:
    return " ".join(text.split())


def printable(text: str) -> str:
    """One line with no control code, and nothing that a CI runner takes for a command."""
    if not text.isprintable():
        text = "".join(map(_escaped, text))
    if text.lstrip().startswith("::"):
        text = text.replace(":", r"\x3a", 1)
    return text.replace("##[", r"##\x5b")


def _escaped(char: str) -> str:
    if char.isprintable():
        return char
    if "\udc80" <= char <= "\udcff":
        return f"\\x{ord(char) - 0xDC00:02x}"
    return ascii(char)[1:-1]


def shorten(text: str, width: int = _SHOWN) -> str:
    if len(text) <= width:
        return text
    return text[: width - 3] + "..."


def quoted(value: str) -> str:
    return f"`{shorten(value)}`"


def count(number: int, noun: str) -> str:
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun}s"


def some(items: Collection[str], most: int = 5) -> str:
    """The first few items, and how many more there are."""
    shown = ", ".join(list(items)[:most])
    if len(items) <= most:
        return shown
    return f"{shown} and {len(items) - most:,} more"


def shell_word(word: str) -> str:
    """One argument of a command that the user will paste into a shell."""
    if re.fullmatch(r"[\w@%+=:,./-]+", word):
        return word
    if printable(word) == word:
        return "'" + word.replace("'", "'\\''") + "'"
    return "$'" + re.sub(r"[^\w./ -]", _as_bytes, word) + "'"


def _as_bytes(found: re.Match[str]) -> str:
    return "".join(f"\\x{byte:02x}" for byte in encode(found[0]))


def nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    import difflib  # every hook loads this module, and only a slip needs a guess

    return next(iter(difflib.get_close_matches(word[:_SHOWN], list(known), 1, cutoff)), None)


def near_miss(key: str, known: Iterable[str]) -> str | None:
    """The known key that `key` misspells: by case, by separators, or by a slip of a letter or two."""
    by_letters = {_letters(name): name for name in known}
    typed = _letters(key)
    if typed in by_letters:
        return by_letters[typed]
    for letters, name in by_letters.items():
        if len(letters) == len(typed) > 3 and _is_one_slip(letters, typed):
            return name
    return by_letters.get(nearest(typed, by_letters, 0.85) or "")


def _is_one_slip(meant: str, typed: str) -> bool:
    """One wrong letter, or two that have changed places."""
    slips = [(right, wrong) for right, wrong in zip(meant, typed, strict=True) if right != wrong]
    if len(slips) == 2:
        first, second = slips
        return first == second[::-1]
    return len(slips) == 1


def _letters(key: str) -> str:
    return re.sub(r"[\W_]", "", key.lower())
