"""The ways by which git could reach guard at a stage, and what blocks them."""

from typing import NamedTuple


class Gap(NamedTuple):
    """Why guard would not run. `fix` is a command, and is empty where `guard init` mends it."""

    problem: str
    fix: str = ""
    is_leak: bool = False  # git-lfs would upload, even if another route refuses the push


class Route(NamedTuple):
    through: str
    gap: Gap | None = None
    only: tuple[str, ...] = ()  # the guards that run, if not all

    def apart(self, edit: str) -> "Route":
        """This route as one of several that run whatever the others say, so that `init` cannot put guard before it."""
        if self.gap and self.gap.is_leak:
            problem = f"{self.gap.problem}; move `git lfs pre-push` to the end of the script that calls guard"
            return self._replace(gap=Gap(problem, edit, is_leak=True))
        return self


def blocked(routes: list[Route], gap: Gap | None) -> list[Route]:
    """The routes behind an outer gap, which is met first."""
    return [route._replace(gap=gap or route.gap) for route in routes]


def guards_run(routes: list[Route]) -> tuple[str, ...]:
    """The guards that the open routes run between them. Empty if one of them runs all."""
    working = [route for route in routes if not route.gap]
    if any(not route.only for route in working):
        return ()
    names: set[str] = set()
    for route in working:
        names.update(route.only)
    return tuple(sorted(names))


def covers_scratch(only: tuple[str, ...]) -> bool:
    """A team may choose among the guards, but a stage that lets scratch through is not guarded."""
    return not only or "scratch" in only


def reach_guard(routes: list[Route]) -> bool:
    return any(not route.gap and covers_scratch(route.only) for route in routes)


def upload_gap(through: str) -> Gap:
    return Gap(f"{through} lets git-lfs upload without asking guard first", is_leak=True)
