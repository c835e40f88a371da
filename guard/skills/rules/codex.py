"""The rule about `agents/openai.yaml`, where a skill keeps its settings for Codex."""

from collections.abc import Iterator
from typing import NamedTuple

from guard.core.nodes import BOOLEAN
from guard.core.paths import join
from guard.core.rule import WARNING, Problem, Rule
from guard.core.source import Source, UnreadableError
from guard.repo.scope import Scope
from guard.skills.facts import Skill
from guard.skills.memo import Memo, Reading
from guard.skills.targets import Targets

CODEX_SETTINGS = Rule(
    "skill-codex-settings",
    WARNING,
    """A skill's `agents/openai.yaml` is not YAML, or lets Codex invoke a skill that is meant for people only.

    Codex does not read `disable-model-invocation`. It needs a real `false` in this file, and ignores all of a file that
    it cannot parse.

    Good:

        policy:
          allow_implicit_invocation: false
    """,
)

_FILE = "agents/openai.yaml"


class Settings(NamedTuple):
    fault: str = ""  # why the file cannot be read
    is_manual: bool = False
    line: int = 1  # of the fault, or else of the switch
    column: int = 1


def check_settings(scope: Scope, skills: list[Skill], targets: Targets, reading: Reading) -> Iterator[Problem]:
    files = []
    for skill in skills:
        if skill.folder and _FILE not in targets.contents(skill.folder).modes:
            continue
        path = join(skill.folder, _FILE)
        file = scope.snapshot.file_at(path)
        if file and (scope.touches(path) or skill.facts.powers.is_manual):
            files.append((file, skill))
    by_file = Memo(reading, "codex", _read, Settings._make).of(file for file, _ in files)
    for file, skill in files:
        settings = by_file[file]
        if settings.fault:
            message = f"{settings.fault}; Codex ignores all of this file"
            hint = "Make it valid YAML."
        elif skill.facts.powers.is_manual and not settings.is_manual:
            message = "SKILL.md has `disable-model-invocation: true`, but this file lets Codex invoke the skill unasked"
            hint = "Write `allow_implicit_invocation: false`, without quotes, indented below `policy:`."
        else:
            continue
        yield Problem(CODEX_SETTINGS, message, hint, settings.line, settings.column, path=file.path)


def _read(data: bytes | None) -> Settings:
    from guard.core import yamlfile  # a repeated check does without it

    if data is None:
        return Settings("the file is larger than the limit of 4 MiB")
    try:
        source = Source.from_bytes(data)
        document = yamlfile.load(source)
    except UnreadableError as error:
        return Settings(error.message, False, error.line, error.column)
    policy = document.root.get("policy")
    switch = policy and policy.get("allow_implicit_invocation")
    if switch is None:
        return Settings()
    return Settings("", switch.kind is BOOLEAN and not switch.value, *source.place(switch.start))
