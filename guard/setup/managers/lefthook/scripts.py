"""The scripts by which lefthook calls guard at a commit and a push.

At these stages lefthook skips a command when it sees no file for it, as in a push of another branch. Not so a script.
"""

from typing import Any

from guard.setup.scripts import lines

NAME = "guard.sh"
SETTINGS: dict[str, dict[str, Any]] = {
    "pre-commit": {"runner": "sh"},
    "pre-push": {"runner": "sh", "use_stdin": True, "args": "'{1}' '{2}'"},
}
_UPLOAD = 'git lfs pre-push "$@"  # in place of lefthook, which would upload before guard has looked\n'


def text(old: str, stage: str, uploads: bool) -> str:
    new = lines.inserted(old or lines.SHEBANG, stage, chained=False)
    if uploads and not lines.uploads(new):
        return new + _UPLOAD
    return new
