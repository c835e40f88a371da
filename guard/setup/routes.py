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
    note: str = ""

    def blocked(self, gap: Gap | None) -> "Route":
        """This route behind an outer gap, which is met first."""
        return self._replace(gap=gap or self.gap)

    def apart(self) -> "Route":
        """This route as one of several that run whatever the others say, so that `init` cannot put guard before it."""
        if self.gap and self.gap.is_leak:
            fix = "move `git lfs pre-push` to the end of the script that calls guard"
            return self._replace(gap=self.gap._replace(fix=fix))
        return self


def guards_run(routes: list[Route]) -> tuple[str, ...]:
    """The guards that the open routes run between them. Empty if one of them runs all."""
    working = [route for route in routes if not route.gap]
    if any(not route.only for route in working):
        return ()
    return tuple(sorted({name for route in working for name in route.only}))


def covers_scratch(only: tuple[str, ...]) -> bool:
    """A team may choose among the guards, but a stage that lets scratch through is not guarded."""
    return not only or "scratch" in only


def reach_guard(routes: list[Route]) -> bool:
    return any(not route.gap and covers_scratch(route.only) for route in routes)


def upload_gap(through: str) -> Gap:
    return Gap(f"{through} lets git-lfs upload without asking guard first", is_leak=True)
