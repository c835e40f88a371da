"""Why some text is not YAML, in words that name the slip."""

import re

import yaml

from guard.core.nodes import MAX_DEPTH
from guard.core.source import Source, UnreadableError


class LimitError(UnreadableError):
    """The file is past one of guard's stated limits."""


class TabError(UnreadableError):
    """A line is indented with a tab."""


class RepeatError(UnreadableError):
    """A key is given twice."""


def too_deep(line: int, column: int) -> LimitError:
    message = f"the YAML nests deeper than the limit of {MAX_DEPTH} levels"
    return LimitError(message, "Flatten it, or close its brackets.", line, column)


def explain(source: Source, error: yaml.MarkedYAMLError) -> UnreadableError:
    """The parser's complaint or, where the line shows one of the usual slips, that slip."""
    problem = str(error.problem)
    places = [source.place(mark.index) for mark in (error.problem_mark, error.context_mark) if mark]
    place = places[0]
    if "nesting" in problem:  # libyaml's own limit, which its look-ahead can reach before ours
        return too_deep(*place)
    if "escape" in problem or "hexdecimal" in problem:
        hint = "Double the backslash, or use single quotes."
        return UnreadableError("not valid YAML: in double quotes a backslash starts an escape", hint, *place)
    conflict = re.search(r"(?m)^<{7}( |\r?$)", source.text)
    if conflict:
        return UnreadableError("a merge conflict is unresolved", "Resolve it.", *source.place(conflict.start()))
    lines = [line for line, _ in places]
    for number in (*lines, lines[0] - 1):
        slip = _slip_in(source.line(number), number)
        if slip:
            return slip
    context = error.context or ""
    if "alias" in context:
        message = "not valid YAML: a value that starts with `*` is read as an alias"
        return UnreadableError(message, "Put it in quotes.", *places[-1])
    if "flow" in context and source.text.startswith(("{", "["), source.offset(*place)):
        message = "not valid YAML: in brackets, a value that holds `{` or `[` needs quotes"
        return UnreadableError(message, "Put it in quotes, or add the comma before it.", *place)
    # An unclosed quote or bracket, or a line without a colon, is noticed far below where it stands.
    if re.search("quoted scalar|flow|simple key", context):
        place = places[-1]
    message = "not valid YAML: " + " ".join(filter(None, (error.problem, error.context)))
    hint = "Check the indentation, quotes and brackets here. Put a value that holds `: ` in quotes."
    return UnreadableError(message, hint, *place)


def _slip_in(line: str, number: int) -> UnreadableError | None:
    if line.startswith("```"):
        return UnreadableError("not valid YAML: this is a Markdown code fence", "Delete the fences.", number)
    if re.match(r" *\t\s*\S", line):
        return TabError("this line is indented with a tab", "Indent with spaces.", number, line.index("\t") + 1)
    slip = re.match(r"[ -]*(\xa0)|[ -]*\w[\w-]*(:\xa0|\uff1a|:[^\s/])", line)
    if not slip:
        return None
    cause = "a key that is not followed by `: `"
    if "\xa0" in slip[0]:
        cause = "a no-break space"
    column = slip.start(slip.lastindex or 0) + 1
    return UnreadableError(f"not valid YAML: {cause}", "Use plain spaces, and write `key: value`.", number, column)
