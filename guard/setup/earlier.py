"""Running the hook that was there before guard's, so that it cannot tell that it has moved.

It is kept beside guard's as `HOOK.before-guard`. But a hook may act on its own name, and look for files beside or
above itself. So it is started in a twin of the hooks folder, at the same depth, where it has its old name. The twin is
made of hard links, which need no privilege on Windows and which `find -type f` does not pass over.
"""

import os
import shutil
import subprocess
from contextlib import suppress

from guard.core.errors import UsageError

KEPT = ".before-guard"
_RUNNING = "GUARD_CHAINED"
_IGNORE = ".gitignore"


def run(argv: list[str]) -> int:
    """Takes the kept hook, and then git's arguments for it."""
    if not argv or not argv[0].endswith(KEPT):
        raise UsageError(f"`guard hook earlier` is for guard's own hooks, and takes a file named HOOK{KEPT}")
    folder = os.path.realpath(os.path.dirname(argv[0]))
    name = os.path.basename(argv[0])
    kept = os.path.join(folder, name)
    this_run = f"{os.getcwd()}:{kept}"
    if not os.access(kept, os.X_OK) or os.environ.get(_RUNNING) == this_run:  # it may call guard's hook back
        return 0
    twin = folder + KEPT
    originals = _originals(folder)
    _mirror(originals, twin)
    before = _stamps(twin)
    hook = os.path.join(twin, name.removesuffix(KEPT)).replace(os.sep, "/")
    # Like git, this leaves it to the shell to start a script: Windows knows no `#!`.
    code = subprocess.call(["sh", "-c", '"$0" "$@"', hook, *argv[1:]], env=os.environ | {_RUNNING: this_run})
    for path, stamp in _stamps(twin).items():
        if before.get(path) != stamp:  # the hook has written a file beside itself
            _link(os.path.join(twin, path), originals.get(path, os.path.join(folder, path)))
    if code == 127:  # by which guard's hook would take guard itself to be missing
        return 1
    return code


def remove_twin(folder: str) -> None:
    shutil.rmtree(folder + KEPT, ignore_errors=True)


def _originals(folder: str) -> dict[str, str]:
    """The file that stands for each path in the twin."""
    originals = {path: os.path.join(folder, path) for path in _stamps(folder)}
    for name in os.listdir(folder):
        if name.endswith(KEPT):
            originals[name.removesuffix(KEPT)] = os.path.join(folder, name)
    return originals


def _mirror(originals: dict[str, str], twin: str) -> None:
    os.makedirs(twin, exist_ok=True)
    if not os.path.exists(os.path.join(twin, _IGNORE)):
        with open(os.path.join(twin, _IGNORE), "w") as file:
            file.write("*\n")
    for path in sorted(_stamps(twin).keys() - originals.keys(), reverse=True):
        _remove(os.path.join(twin, path))
    for path, original in originals.items():
        _link(original, os.path.join(twin, path))


def _stamps(folder: str, below: str = "") -> dict[str, tuple[int, ...]]:
    """Every path in the folder, parents first, with what changes when it is written."""
    stamps = {}
    for name in os.listdir(os.path.join(folder, below)):
        path = os.path.join(below, name)
        if path in (_IGNORE, ".git"):
            continue
        stamps[path] = _stamp(os.path.join(folder, path))
        if _is_folder(os.path.join(folder, path)):
            stamps |= _stamps(folder, path)
    return stamps


def _stamp(path: str) -> tuple[int, ...]:
    try:
        status = os.lstat(path)
    except FileNotFoundError:
        return ()
    return status.st_mode, status.st_size, status.st_mtime_ns


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        if _is_folder(path):
            shutil.rmtree(path)
        else:
            os.unlink(path)


def _link(source: str, target: str) -> None:
    present = _stamp(target)
    if _stamp(source) in ((), present) or (_is_folder(source) and _is_folder(target)):
        return
    if os.path.islink(source) and os.path.islink(target) and os.readlink(source) == os.readlink(target):
        return
    if present:
        _remove(target)
    with suppress(FileExistsError):  # a hook in another worktree was quicker
        if _is_folder(source):
            os.mkdir(target)
        elif os.path.islink(source):
            os.symlink(os.readlink(source), target)
        else:
            _link_file(source, target)


def _link_file(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except FileExistsError:
        raise
    except OSError:  # some file systems have no hard links
        shutil.copy2(source, target)
