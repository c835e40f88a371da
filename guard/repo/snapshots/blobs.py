"""Reading many blobs through one `git cat-file`."""

import os
from collections.abc import Iterator, Sequence

from guard.core.errors import GuardError
from guard.core.text import one_line
from guard.repo.git import Call, Repo

# Two batches of ids fit the smallest pipe buffer (4 KiB on Windows), so asking never blocks.
_BATCH = 30


def read_blobs(repo: Repo, oids: Sequence[str], limit: int) -> Iterator[bytes | None]:
    """Each blob's bytes in order, or None for one larger than `limit`."""
    done = 0
    while done < len(oids):
        call = repo.idle_readers.pop(os.getpid(), None) or repo.start("cat-file", "--batch", piped=True)
        requests, replies = call.process.stdin, call.process.stdout
        assert requests and replies
        asked = done
        while done < len(oids):
            try:
                if asked - done <= _BATCH and asked < len(oids):
                    requests.write("".join(oid + "\n" for oid in oids[asked : asked + _BATCH]).encode())
                    requests.flush()
                    asked += _BATCH
            except BrokenPipeError:
                raise _unreadable(call, oids[done]) from None
            header = replies.readline().split()
            if len(header) != 3:
                raise _unreadable(call, oids[done])
            size = int(header[2])
            done += 1
            if size > limit:  # a new process is cheaper than draining a huge file
                call.process.kill()
                call.finish()
                yield None
                break
            data = replies.read(size)
            if replies.read(1) != b"\n":
                raise _unreadable(call, oids[done - 1])
            if done == len(oids):
                repo.idle_readers[os.getpid()] = call
            yield data


def _unreadable(call: Call, oid: str) -> GuardError:
    call.process.kill()
    detail = one_line(call.finish()[2]) or "it is missing"
    return GuardError(f"git cannot read object {oid[:12]}: {detail}. Try `git fetch`, or `git fsck`")
