"""Enough of the shell's grammar to tell whether a command is reached, and whether its failure counts."""

import re
import shlex
from typing import NamedTuple

_TOKEN = r"""(?sx)
    (?P<skipped>  [ \t\r]+ | \\\r?\n | \#[^\n]* )
  | (?P<heredoc>  <<-?[ \t]* ['"\\]? (?P<delimiter>\w+) ['"]? )
  | (?P<redirect> &?\d?[<>]+ [&|]? [ \t]* (?P<target> (?: "[^"]*" | '[^']*' | [^\s;&|()"'] )* ) )
  | (?P<operator> && | \|\| | [;&|()\n] )
  | (?P<word>     (?: '[^']*' | "(?:[^"\\]|\\.)*" | `[^`]*` | \\. | \$\((?:[^()]|\([^()]*\))*\) | [^\s;&|()<>] )+ )
"""
_CLOSERS = {"if": "fi", "while": "done", "until": "done", "for": "done", "case": "esac", "{": "}", "(": ")"}
_PASSED_OVER = ("then", "else", "elif", "do")


class Command(NamedTuple):
    words: list[str]  # as written, with their quotes
    before: str  # the operator or keyword that leads to it
    after: str
    depth: int  # how many conditions, loops, functions and groups are around it
    has_input: bool  # from a pipe or a file, and so not from the script's own input

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def values(self) -> list[str]:
        return [unquoted(word) for word in self.words]


def unquoted(word: str) -> str:
    try:
        return " ".join(shlex.split(word))
    except ValueError:
        return word


def commands(script: str) -> list[Command]:
    reader = _Reader()
    token = re.compile(_TOKEN)
    delimiters: list[str] = []
    offset = 0
    while offset < len(script):
        match = token.search(script, offset)
        if not match:
            break
        offset = match.end()
        if match["word"]:
            reader.word(match["word"])
        elif match["operator"]:
            reader.operator(match["operator"])
        elif match["heredoc"]:
            delimiters.append(match["delimiter"])
        if match[0].startswith("<"):
            reader.has_input = True
        while match[0] == "\n" and delimiters:
            offset = _end_of_heredoc(script, offset, delimiters.pop(0))
    reader.operator("\n")
    return reader.found


def first_words(script: str) -> list[str]:
    """The first command, without its quotes."""
    return next((command.values for command in commands(script)), [])


def _end_of_heredoc(script: str, start: int, delimiter: str) -> int:
    end = re.compile(rf"(?m)^\t*{delimiter}\r?$").search(script, start)
    if end:
        return end.end()
    return len(script)


class _Reader:
    def __init__(self) -> None:
        self.found: list[Command] = []
        self.words: list[str] = []
        self.closers: list[str] = []
        self.before = ";"
        self.has_input = False

    def word(self, word: str) -> None:
        if word == "{" and self.words[:1] == ["function"]:
            self.words = []
        if self.words:
            self.words.append(word)
        elif word in _CLOSERS:
            self.closers.append(_CLOSERS[word])
            self.before = word
        elif self.closers[-1:] == [word]:
            self.closers.pop()
        elif word in _PASSED_OVER:
            self.before = word
        elif word == "!":
            self.before += " !"
        else:
            self.words.append(word)

    def operator(self, operator: str) -> None:
        if operator == "\n" and not self.words:
            return  # a line may end with `&&` or `then`, and go on below
        if operator == "\n":
            operator = ";"
        if self.words:
            self.found.append(Command(self.words, self.before, operator, len(self.closers), self.has_input))
        self.words = []
        self.before = operator
        self.has_input = operator == "|"
        if operator == "(":
            self.closers.append(")")
        elif self.closers[-1:] == [operator]:
            self.closers.pop()


def may_end_well(command: Command) -> bool:
    """Whether this command can end the script without refusing anything."""
    name, *rest = command.values
    if name == "exec":
        return bool(rest)
    return name == "exit" and not _refuses(command)


def _refuses(command: Command) -> bool:
    name, *rest = command.values
    if name != "exit":
        return False
    if rest and rest[0].isdigit():
        return int(rest[0]) != 0
    return command.before == "||"  # so the status that it passes on is a failure


def is_reached(command: Command) -> bool:
    """Whether it runs whenever the script gets this far and all is well."""
    if command.before in ("if", "if !"):
        return command.depth == 1
    return command.depth == 0 and command.before != "||"


def failure_counts(script: list[Command], position: int, stops_at_errors: bool) -> bool:
    """Whether the script fails if the command at this position does."""
    command = script[position]
    if command.words[0] == "exec":
        return True
    if command.before.endswith("!") or command.before == "if":
        return command.before == "if !" and _refuses_next(script[position + 1 :])
    last = position
    while script[last].after == "&&" and last + 1 < len(script):
        last += 1
    rest = script[last + 1 :]
    if script[last].after == "||":
        return _refuses_next(rest)
    if script[last].after != ";":
        return False
    if not rest or rest[0].values in (["exit"], ["exit", "$?"]) or _saves_status(rest):
        return True
    return last == position and _errexit(script[:position], stops_at_errors)


def _saves_status(rest: list[Command]) -> bool:
    """Whether the next command puts the status in a variable, which a later one tests or exits with."""
    saved = re.fullmatch(r"(\w+)=\$\?", rest[0].words[0])
    if not saved:
        return False
    use = rf"(exit|test|\[+) .*\$\{{?{saved[1]}\b"
    return any(re.match(use, command.text) for command in rest)


def _refuses_next(rest: list[Command]) -> bool:
    """Whether the next command, or the block that it starts, is an exit with a failure."""
    for command in rest:
        if _refuses(command):
            return True
        if command.depth == 0:
            break
    return False


def _errexit(above: list[Command], is_on: bool) -> bool:
    for command in above:
        if re.match(r"set (-[a-z]*e|-o errexit)", command.text):
            is_on = True
        elif re.match(r"set (\+[a-z]*e|\+o errexit)", command.text):
            is_on = False
    return is_on
