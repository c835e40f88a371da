"""Matching paths against gitignore patterns that pathspec has already translated."""

import re
from collections.abc import Sequence

# Each a regular expression, and whether it includes a path or takes it back.
Patterns = Sequence[tuple[str, bool]]


def matches(patterns: Patterns, path: str) -> bool:
    """As in git, the last pattern that matches decides, and one that names the path outranks one about its folder."""
    verdict = False
    was_named = False
    for pattern, includes in patterns:
        found = re.search(pattern, path, re.DOTALL)
        if not found:
            continue
        is_named = found.end() == len(path)
        if is_named or includes or not was_named:
            verdict = includes
            was_named = is_named
    return verdict
