"""Dividing one walk among the refs of a push. A walk for each would take the square of the time for many tags."""

from collections.abc import Collection, Iterator

from guard.repo.git import Repo
from guard.repo.history.commits import History, boundary_of


class Share(History):
    """The history of one ref, with what the walk has already shown of it."""

    def __init__(self, repo: Repo, tip: str, boundary: list[str], suspects: list[str]) -> None:
        super().__init__(repo, tip, boundary)
        self.boundary = boundary
        self.suspects = suspects


def shares(repo: Repo, parents: dict[str, list[str]], tips: list[str], suspects: Collection[str]) -> Iterator[Share]:
    """One for each tip in the walk. Each suspect goes to just one of the tips that lead to it."""
    boundary = boundary_of(parents)
    reached = _reached(parents, boundary)
    owned: dict[str, list[str]] = {tip: [] for tip in tips if tip in parents}
    for commit, tip in _owners(parents).items():
        if commit in suspects:
            owned[tip].append(commit)
    for tip, commits in owned.items():
        yield Share(repo, tip, [boundary[bit] for bit in _bits(reached[tip])], commits)


def _reached(parents: dict[str, list[str]], boundary: list[str]) -> dict[str, int]:
    """For each commit, a bit for each commit of the boundary that it builds on."""
    reached = {commit: 1 << bit for bit, commit in enumerate(boundary)}
    for commit in reversed(parents):
        reached[commit] = 0
        for parent in parents[commit]:
            reached[commit] |= reached[parent]
    return reached


def _bits(number: int) -> Iterator[int]:
    """Lowest first. That keeps the newest commits in front, where `git merge-base` rules out the others at once."""
    while number:
        lowest = number & -number
        yield lowest.bit_length() - 1
        number -= lowest


def _owners(parents: dict[str, list[str]]) -> dict[str, str]:
    """For each commit, a tip that leads to it and that no other tip has gone past."""
    owners: dict[str, str] = {}
    for commit, others in parents.items():
        tip = owners.setdefault(commit, commit)
        for parent in others:
            owners.setdefault(parent, tip)
    return owners
