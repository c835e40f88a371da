"""Keys that mean nothing to guard, and what may have been meant."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from guard.core.nodes import Node
from guard.core.rule import Rule
from guard.core.text import near_miss, nearest, quoted
from guard.plans.fields import Field, Mend
from guard.plans.rules import form

_OWN_KEYS = "Start a key of your own with `x-`."


class StrayKey(NamedTuple):
    key: Node
    value: Node
    rule: Rule
    message: str
    mend: Mend


def stray_keys(mapping: Node, fields: dict[str, Field]) -> Iterator[StrayKey]:
    names = [name for name in mapping.pairs if name not in fields and not name.startswith("x-")]
    if not names:
        return
    known = tuple(fields)
    spellings = Counter(map(_letters, mapping.pairs))
    for name in names:
        key, value = mapping.pairs[name]
        meant = _misspelt(name, known)
        if meant:
            message = f"{quoted(name)} is no key of a plan, so it would be ignored"
            mend = Mend(f"Did you mean `{meant}`?")
            if _is_respelling(name, meant) and spellings[_letters(name)] == 1:
                mend = Mend(mend.hint, meant, keeps_quotes=True)
            yield StrayKey(key, value, form.KEY_TYPO, message, mend)
        else:
            yield StrayKey(key, value, form.UNKNOWN_KEY, f"unknown key {quoted(name)}", Mend(_advice(name, known)))


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def _is_respelling(name: str, meant: str) -> bool:
    """A sign at either end is no spelling: `_checks` may have been switched off, and `-id` may start a task."""
    return _letters(name) == meant.lower() and name[0].isalnum() and name[-1].isalnum()


# A guess is slow, and a plan that a program wrote has the same key in every task.
_misspelt = lru_cache(maxsize=1024)(near_miss)


@lru_cache(maxsize=1024)
def _advice(name: str, known: tuple[str, ...]) -> str:
    alike = nearest(name, known, 0.7)
    if alike:
        return f"Did you mean `{alike}`? {_OWN_KEYS}"
    return _OWN_KEYS
