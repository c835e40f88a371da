"""Which files may be plans. The plans guard parses them, and the scratch guard lets them name scratch."""

from guard.config.model import Config

YAML_SUFFIXES = (".yaml", ".yml")
PLAN_SUFFIXES = ("plan.yaml", "plan.yml")  # each of the names below ends so
TELLING_KEYS = ("upperBound", "highStakes", "requiresVerification")
_NAMES = (".plan.yaml", ".plan.yml", "/delegation-plan.yaml", "/delegation-plan.yml")


def is_declared(path: str, config: Config) -> bool:
    return f"/{path}".lower().endswith(_NAMES) or config.plan_files.match(path)


def may_be_plan(path: str, data: bytes | None, config: Config) -> bool:
    """Without parsing, which would make every commit of a YAML file slower."""
    if is_declared(path, config):
        return True
    if not path.lower().endswith(YAML_SUFFIXES):
        return False
    text = narrowed(data)
    return sum(key.encode() in text for key in TELLING_KEYS) >= 2


def narrowed(data: bytes | None) -> bytes:
    """So that a plan saved as UTF-16 is refused and not overlooked."""
    return (data or b"").replace(b"\0", b"")
