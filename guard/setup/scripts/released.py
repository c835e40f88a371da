"""The hook scripts that release 0.1.0 wrote. They still work, and `init` and `install` bring them up to date."""

import re
import shlex

from guard.setup.earlier import KEPT
from guard.setup.routes import Gap, Route, blocked, upload_gap
from guard.setup.scripts.calls import Script, script_routes
from guard.setup.scripts.lines import Pin, uploads
from guard.setup.site import Site

_MARK = "# Written by `guard install`, which overwrites edits."
_FEED = r'(printf %s "\$\{input%\.\}" \| |exec )?'
# What could follow the mark: git's input, the earlier hook, guard, and the end of a hook that may not refuse.
_BLOCKS = (
    r"(?m)^input=\$\(cat; echo \.\)\n",
    r'(?m)^here=\$\(dirname "\$0"\)\n',
    r'(?m)^earlier="\$here/[\w-]+\.before-guard"\n',
    r'(?m)^if \[ -x "\$earlier" \] .*\n    .*GUARD_CHAINED=.*\nfi\n',
    r'(?m)^exit "\$\{status:-0\}"\n',
    r"\A#!/bin/sh\n",
    rf"(?m)^{re.escape(_MARK)}.*\n",
)
_CALL = (
    r'(?m)^python=(?P<python>.*)\nif \[ -x "\$python" \] && \[ -d (?P<package>.*) \]; then\n'
    rf'    {_FEED}"\$python" -c \'.*\' hook [\w-]+ "\$@"\n'
    rf'elif guard --version .*\n    {_FEED}guard hook [\w-]+ "\$@"\n'
    r"else\n    echo .*\n    (exit 3|:)\nfi\n"
)


def wrote(script: str) -> bool:
    return _MARK in script


def added_lines(script: str) -> str | None:
    """What someone has added to the script. None if that is woven into guard's own lines, and cannot be moved."""
    rest, calls = re.subn(_CALL, "", script)
    for block in _BLOCKS:
        rest = re.sub(block, "", rest, count=1)
    if calls != 1 or re.search(r"\$\{?(input|here|earlier|python|status)\b", rest):
        return None
    return rest


def routes(site: Site, script: Script, stage: str) -> list[Route]:
    through = script.through
    call = re.search(_CALL, script.text)
    if not call:
        problem = f"guard's own lines in {through} have been changed, so there is no telling what it does"
        return [Route(through, Gap(problem, "guard uninstall && guard init"))]
    # Today's line does what the old block did, so the lines around it can be judged as in any script.
    line = f'exec guard hook {stage} "$@"\n'
    if stage == "pre-push":
        line = 'printf %s "$input" | guard hook pre-push "$@"\n'
    python = "".join(shlex.split(call["python"]))
    package = "".join(shlex.split(call["package"]))
    same = script._replace(text=script.text.replace(call[0], line))
    found = script_routes(site, same, stage, Pin(python, package))
    if stage == "pre-push" and uploads(site.read(site.hook(stage) + KEPT)):
        return blocked(found, upload_gap(through))
    return found
