"""The repository that a push goes to: what this clone remembers of it, and what it says when asked."""

import os
import re
from collections.abc import Iterable
from functools import cached_property
from urllib.parse import unquote

from guard.core.errors import GuardError
from guard.core.text import decode, encode, one_line
from guard.repo.git import Call, Repo

_ALIAS = "guard-pushed-to:"
_NETWORK_URL = re.compile(r"(?:(?!file)\w+://(?:[^/@]*@)?([^/:]+)(?::\d+)?/|(?:[^/@]*@)?([^/:]{2,}):(?!//))(.*)")
# Commits only: no ref, no FETCH_HEAD and no submodule changes, whatever the user's settings for a fetch are.
_FETCH = (
    *("fetch", "--quiet", "--refmap=", "--no-tags", "--no-prune", "--no-prune-tags", "--no-write-fetch-head"),
    *("--no-recurse-submodules", "--no-auto-gc", "--no-write-commit-graph", "--stdin"),
)


class NoAnswerError(GuardError):
    """The remote could not be asked."""


class Remote:
    """`name` is the URL again in a push to a URL. `url` is where the push really goes, after git's rewriting."""

    def __init__(self, repo: Repo, name: str, url: str) -> None:
        self.repo = repo
        self._name = name
        self._url = url

    def tracked(self) -> dict[str, str]:
        """The commit of each of its branches, if the tracking refs are right. Those of other remotes do not count."""
        pushed_to = self._address(self._url or self._name)
        names = [name for name, url in self._fetch_urls.items() if self._address(url) == pushed_to]
        branches = {}
        for name in names or [self._name]:
            prefix = f"refs/remotes/{name}/"
            for ref, commit in _refs(self.repo.run("for-each-ref", "--format=%(objectname)\t%(refname)", prefix)):
                branches["refs/heads/" + ref.removeprefix(prefix)] = commit
        branches.pop("refs/heads/HEAD", None)
        return branches

    def refs(self) -> dict[str, str]:
        """Asks for the id of each ref that it has now."""
        return dict(_refs(self._ask("ls-remote")))

    def fetch(self, objects: Iterable[str]) -> None:
        self._ask(*_FETCH, lines=objects)

    def _ask(self, *args: str, lines: Iterable[str] = ()) -> bytes:
        env = dict(self.repo.env)
        where = self._name  # by name, its own proxy and helper apply
        if self._url and self._fetch_urls.get(self._name) != self._url:
            # Given the URL itself, git would apply `insteadOf` to it again, and might ask another repository.
            # It rewrites only once, so an alias for the URL gets there.
            where = _ALIAS
            number = int(env.get("GIT_CONFIG_COUNT") or 0)
            env[f"GIT_CONFIG_KEY_{number}"] = f"url.{self._url}.insteadOf"
            env[f"GIT_CONFIG_VALUE_{number}"] = _ALIAS
            env["GIT_CONFIG_COUNT"] = str(number + 1)
        call = Call((*args, "--", where), self.repo.root, env, piped=True)
        answer = call.finish(encode("".join(line + "\n" for line in lines)))
        if answer.code:
            raise NoAnswerError(f"git {call.name} failed: {one_line(answer.err)}")
        return answer.out

    @cached_property
    def _fetch_urls(self) -> dict[str, str]:
        """By the name of each remote, after git's rewriting."""
        return dict(re.findall(r"(?m)^([^\t\n]*)\t(.*) \(fetch\)", decode(self.repo.run("remote", "--verbose"))))

    def _address(self, url: str) -> str:
        """The same for the ssh and https spellings of one repository, and for a path and its file URL."""
        network = _NETWORK_URL.fullmatch(url)
        if network:
            host = network[1] or network[2]
            return f"{host.lower()}:{network[3].strip('/').removesuffix('.git')}"
        if url.startswith("file://"):
            url = unquote(url.removeprefix("file://"))
        return os.path.realpath(os.path.join(self.repo.root, url))


def _refs(listing: bytes) -> Iterable[tuple[str, str]]:
    for line in decode(listing).split("\n")[:-1]:
        oid, _, ref = line.partition("\t")
        yield ref, oid
