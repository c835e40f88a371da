"""`guard doctor`: where guard would run, where not, and what mends that."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from guard.core.files import relative_to
from guard.core.stages import CHECK_HOOKS
from guard.repo.git import Repo
from guard.setup.editing.documents import UnreadableConfigError
from guard.setup.managers import choice
from guard.setup.relatives import submodules
from guard.setup.site import Site
from guard.setup.survey import Stage, survey


class Diagnosis(NamedTuple):
    stages: list[Stage]
    submodules: dict[str, "Diagnosis"]

    @property
    def guarded(self) -> bool:
        checks = all(stage.through for stage in self.stages if stage.name in CHECK_HOOKS)
        return checks and all(inner.guarded for inner in self.submodules.values())

    def to_json(self) -> dict[str, Any]:
        return {
            "guarded": self.guarded,
            "stages": [_stage_json(stage) for stage in self.stages],
            "submodules": [{"path": path} | inner.to_json() for path, inner in self.submodules.items()],
        }

    def lines(self, gaps_only: bool = False) -> Iterator[str]:
        for stage in self.stages:
            if stage.gap or not gaps_only:
                yield f"{stage.name:<17} {_verdict(stage)}"
        for path, inner in self.submodules.items():
            if inner.guarded and not gaps_only:
                yield f"The submodule {path} is guarded."
            elif not inner.guarded:
                yield f"In the submodule {path}:"
                yield from ("  " + line for line in inner.lines(gaps_only=True))

    def conclusion(self) -> str:
        if self.guarded:
            return "Commits and pushes are guarded."
        return "This repository is not guarded."


def diagnose(repo: Repo) -> Diagnosis:
    inner = {}
    for submodule in submodules(repo):
        path = relative_to(repo.root, submodule.root) or submodule.root
        inner[path] = Diagnosis(_stages(submodule, choice.unavoidable), {})
    return Diagnosis(_stages(repo, choice.preferred), inner)


def _stages(repo: Repo, choose: choice.Choice) -> list[Stage]:
    stages = survey(Site(repo))
    if all(stage.through for stage in stages):
        return stages
    site = Site(repo, files_only=True)
    try:
        fix = choose(site).fix()
    except UnreadableConfigError as error:
        fix = f"{site.edit(error.path)} && guard init --write"
    return [_with_fix(stage, fix) for stage in stages]


def _with_fix(stage: Stage, fix: str) -> Stage:
    if stage.gap and not stage.gap.fix:
        return stage._replace(gap=stage.gap._replace(fix=fix))
    return stage


def _verdict(stage: Stage) -> str:
    if stage.gap:
        return f"does not run: {stage.gap.problem}. To mend: {stage.gap.fix}"
    verdict = f"runs through {stage.through}"
    if stage.only:
        verdict += f", for {', '.join(stage.only)} only"
    return verdict


def _stage_json(stage: Stage) -> dict[str, Any]:
    return {
        "stage": stage.name,
        "runs": stage.through is not None,
        "through": stage.through,
        "only": list(stage.only) or None,
        "problem": stage.gap and stage.gap.problem,
        "fix": stage.gap and stage.gap.fix,
    }
