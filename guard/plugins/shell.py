"""Which of a plugin's own files a hook's command runs. What cannot be told for certain is left out."""

import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import dropwhile, groupby
from typing import NamedTuple

_OWN_PATH = r"\$(?:CLAUDE_PLUGIN_ROOT|\{CLAUDE_PLUGIN_ROOT(?::?[-?][^{}]*)?\})/([^$`*?\[{\\]+)"
_BEFORE_PROGRAM = r"\w+=.*|if|then|elif|else|do|while|until|!|\{|exec|env|nohup|time|timeout|\d+[smh]?|/usr/bin/env"
_SHELLS = r"(?:ba|z|da)?sh|source|\."
_EXACT_RUNNERS = _SHELLS + r"|python[\d.]*|py|ruby|perl|php"  # these take a file's name as it stands
_RUNNERS = _EXACT_RUNNERS + r"|uv|node|npx|tsx|bun|deno|pwsh|powershell"
_SCRIPT = r".*\.(?:sh|bash|py|[cm]?js|ts|rb|pl|php|ps1)"
_SEPARATORS = "();|&\n"
_MAX_LENGTH = 1 << 16  # shlex takes quadratic time on a long word


class Script(NamedTuple):
    path: str  # from the plugin's folder
    is_direct: bool  # started as a program, and not given to one


def words_of(command: str) -> list[str]:
    if len(command) > _MAX_LENGTH:
        return []
    lexer = shlex.shlex(command.replace("\\\n", ""), posix=True, punctuation_chars=_SEPARATORS + "<>")
    lexer.whitespace = " \t"
    lexer.whitespace_split = True
    lexer.commenters = ""
    try:
        return list(lexer)
    except ValueError:
        return []


def scripts_run_by(words: Sequence[str]) -> Iterator[Script]:
    """A file that an earlier step names does not count: that step may test for it, build it or make it executable."""
    named: set[str | None] = set()
    for is_separator, group in groupby(words, _is_separator):
        step = list(dropwhile(_precedes_program, group))
        if is_separator or not step:
            continue
        yield from (script for script in _scripts_of_step(step[0], step[1:]) if script.path not in named)
        named.update(map(own_path, step))


def _is_separator(word: str) -> bool:
    return bool(word) and not word.strip(_SEPARATORS)


def _precedes_program(word: str) -> bool:
    return bool(re.fullmatch(_BEFORE_PROGRAM, word, re.DOTALL))


def _scripts_of_step(program: str, arguments: list[str]) -> Iterator[Script]:
    direct = own_path(program)
    if direct:
        yield Script(direct, is_direct=True)
        return
    name = program.rpartition("/")[2]
    if not re.fullmatch(_RUNNERS, name):
        return
    first_operand = next((argument for argument in arguments if not argument.startswith("-")), None)
    for position, argument in enumerate(arguments):
        if re.fullmatch(_SHELLS, name) and re.fullmatch(r"-[a-z]*c", argument):
            yield from scripts_run_by(words_of("".join(arguments[position + 1 : position + 2])))
            return
        if argument.startswith(("<", ">")) or argument in ("-c", "-m", "-Command", "--eval"):
            return
        given = own_path(argument)
        has_suffix = re.fullmatch(_SCRIPT, argument)
        is_exact = argument == first_operand and re.fullmatch(_EXACT_RUNNERS, name)
        if given and (has_suffix or is_exact):
            yield Script(given, is_direct=False)
            return
        if has_suffix:
            return  # a script from elsewhere, to which the rest is given


def own_path(word: str) -> str | None:
    """The path that follows the variable for the plugin's folder, if the shell will take it as it stands."""
    found = re.fullmatch(_OWN_PATH, word)
    if not found:
        return None
    return found[1]
