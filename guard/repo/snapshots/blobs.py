"""Reading many blobs through one `git cat-file`."""

import os
from collections.abc import Iterable, Iterator, Sequence

from guard.core.errors import GuardError
from guard.core.text import one_line
from guard.repo.git import Call, Repo

# Two batches of ids fit the smallest pipe buffer (4 KiB on Windows), so asking never blocks.
_BATCH = 30


def fetch_missing(repo: Repo, oids: Iterable[str]) -> None:
    """In a partial clone `cat-file` would go to the remote once for each blob. `pack-objects` goes once for all."""
    if not repo.is_partial:
        return
    wanted = set(oids) - repo.local_objects
    if not wanted:
        return
    ask = ("rev-list", "--objects", "--no-walk", "--missing=allow-any", "--ignore-missing", "--stdin")
    missing = wanted.difference(repo.words(*ask, lines=wanted))
    if missing:
        repo.run("pack-objects", "--stdout", "--quiet", "--window=0", lines=sorted(missing))
    repo.local_objects |= wanted


def read_blobs(repo: Repo, oids: Sequence[str], limit: int) -> Iterator[bytes | None]:
    """Each object's bytes in order, or None for one larger than `limit`."""
    done = 0
    while done < len(oids):
        call = repo.idle_readers.pop(os.getpid(), None) or _new_reader(repo)
        asked = done
        while done < len(oids):
            if asked - done <= _BATCH and asked < len(oids):
                _ask(call, oids[asked : asked + _BATCH])
                asked += _BATCH
            data = _receive(call, oids[done], limit)
            done += 1
            if data is not None and done == len(oids):
                repo.idle_readers[os.getpid()] = call
            yield data
            if data is None:
                break


def start_reader(repo: Repo) -> None:
    """So that the first read need not wait for git to start."""
    repo.idle_readers[os.getpid()] = _new_reader(repo)


def _new_reader(repo: Repo) -> Call:
    return repo.start("cat-file", "--batch", piped=True)


def _ask(call: Call, oids: Sequence[str]) -> None:
    assert call.process.stdin
    try:
        call.process.stdin.write("".join(oid + "\n" for oid in oids).encode())
        call.process.stdin.flush()
    except OSError:
        raise _unreadable(call, oids[0]) from None


def _receive(call: Call, oid: str, limit: int) -> bytes | None:
    """Ends the process at a blob past the limit, since a new process is cheaper than draining a huge file."""
    replies = call.process.stdout
    assert replies
    header = replies.readline().split()
    if len(header) != 3:
        raise _unreadable(call, oid)
    size = int(header[2])
    if size > limit:
        call.process.kill()
        call.finish()
        return None
    data: bytes = replies.read(size)
    if replies.read(1) != b"\n":
        raise _unreadable(call, oid)
    return data


def _unreadable(call: Call, oid: str) -> GuardError:
    call.process.kill()
    detail = one_line(call.finish().err) or "it is missing"
    return GuardError(f"git cannot read object {oid[:12]}: {detail}. Try `git fetch`, or `git fsck`")
