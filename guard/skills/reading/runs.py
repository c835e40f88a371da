"""The scripts that a skill's text runs directly, with no interpreter before them."""

import re

from guard.core.paths import base_name
from guard.skills.reading.body import Body
from guard.skills.reading.links import Link
from guard.skills.reading.mentions import SCRIPT_SUFFIXES, Mention, Mentions

_SEPARATORS = ("&&", "|", ";", "$(")
_PREFIXES = ("$", ">", "!", "sudo", "time", "exec", "env", "nohup", "if", "then", "else", "do")
_ASSIGNMENT = r"""\w+=(?:[^\s"']*|"[^"]*") """
_ARGUMENT = r"""["']? +[-\w<\["'$./]"""
_TOLD_TO_RUN = r"(?i)\b(?:(?:run|execute|call|invoke)(?: \w+){0,3}|with|via)[:* ]*$"


def runs(body: Body, named: Mentions) -> list[Link]:
    """Each is given once. Those that the text has `chmod` for are left out."""
    found = []
    for path in filter(_may_be_script, named.paths):
        first = next((mention for mention in named.places(path) if _is_run(body, mention)), None)
        if first:
            found.append(Link(path, *body.source.place(first.start)))
    if not found or "chmod " not in body.source.text:
        return found
    chmods = " ".join(re.findall(r"chmod ([^\n]*)", body.source.text))
    if "*" in chmods:
        return []
    made_executable = set(re.findall(r"[\w.+-]+", chmods))
    return [run for run in found if base_name(run.target) not in made_executable]


def _may_be_script(path: str) -> bool:
    _, dot, suffix = path.rpartition(".")
    return not dot or suffix in SCRIPT_SUFFIXES


def _is_run(body: Body, mention: Mention) -> bool:
    if "/" not in mention.written:
        return False  # a shell would look for it on PATH
    before = mention.before.rstrip("\"'")
    if before.count("`") % 2:
        prose, _, command = before.rpartition("`")
        return _is_run_in_span(mention, prose, command) and not body.fence_around(mention.start)
    if _is_told_to_run(mention, before):
        return not body.fence_around(mention.start)
    if not _stands_first(before) or mention.above.rstrip(" \t\r\n\"'").endswith("\\"):
        return False
    fence = body.fence_around(mention.start)
    if fence is None:
        return mention.written.startswith("./") and before.startswith(("    ", "\t"))
    if fence.language in ("", "text"):  # it may as well hold a list of files, or a diagram
        return _is_explicit(mention) or before.strip() == "$" or mention.after.startswith(" --")
    return fence.is_shell


def _is_run_in_span(mention: Mention, prose: str, command: str) -> bool:
    """`scripts/run.sh` alone only names the file. With arguments, or as "run `./run.sh`", it is a command."""
    if not _stands_first(command):
        return False
    if command or prose.endswith("!") or re.match(_ARGUMENT, mention.after):
        return True
    has_a_line_to_itself = not prose and mention.after.strip() == "`"
    return (has_a_line_to_itself and mention.written.startswith("./")) or _is_told_to_run(mention, prose)


def _is_told_to_run(mention: Mention, prose: str) -> bool:
    return _is_explicit(mention) and bool(re.search(_TOLD_TO_RUN, prose))


def _is_explicit(mention: Mention) -> bool:
    """As in `./run.sh` or `${CLAUDE_SKILL_DIR}/run.sh`, where a mere name would do without the start."""
    return mention.written.startswith(("./", "$", "{"))


def _stands_first(before: str) -> bool:
    """Whether what follows this part of a command line is the program."""
    for separator in _SEPARATORS:
        before = before.rpartition(separator)[2]
    if "=" in before:
        before = re.sub(_ASSIGNMENT, "", before)
    return before[-1:].strip() == "" and all(word in _PREFIXES for word in before.split())
