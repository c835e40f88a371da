"""What a config says, once read."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from guard.config.patterns import ByPath, Patterns
from guard.core.paths import is_within_any
from guard.core.rule import OFF, Rule

NAME = ".guard.yaml"
LOCK_FILE = "guard.lock"
SCRATCH = ".frugal-fable"
CLIENTS = ("claude-code", "codex", "gemini", "opencode", "copilot")


class Level(NamedTuple):
    rule_id: str
    severity: str
    paths: Patterns | None  # None for all


class Policy(NamedTuple):
    """A team's own rules for the skills at some paths."""

    paths: Patterns | None  # None for all
    schema: str | None  # the path of a JSON Schema for the frontmatter
    files: Sequence[str]
    headings: Sequence[str]
    max_lines: int | None
    tools: Sequence[str] | None  # the only grants that are allowed; None if any is
    place: str  # of its `schema`, or else of the policy, as FILE:LINE:COLUMN


Limited = TypeVar("Limited", Level, Policy)


def _with_patterns(entry: Limited) -> Limited:
    if entry.paths is None:
        return entry
    return entry._replace(paths=Patterns.from_plain(entry.paths))


class Config(NamedTuple):
    """Plain data, so that a hook can take it from the cache without importing a YAML or pattern library."""

    exclude: Patterns = Patterns()
    levels: ByPath[Level] = ByPath()
    scratch_roots: Sequence[str] = ()
    plan_files: Patterns = Patterns()
    mirrors: Sequence[Sequence[str]] = ()
    ignore_comments: bool = True
    catalogs: Sequence[str] = ("README.md",)
    clients: Sequence[str] = ()  # empty if the team has not said
    policies: ByPath[Policy] = ByPath()
    models: Mapping[str, Mapping[str, str]] = {}  # by client, then by tier
    named: Collection[str] = ()  # excluded paths that count all the same, since the user named them

    @classmethod
    def from_plain(cls, fields: Sequence[Any]) -> "Config":
        """Back from JSON, which has made lists of the records."""
        config = cls(*fields)
        return config._replace(
            exclude=Patterns.from_plain(config.exclude),
            levels=ByPath(_with_patterns(Level(*level)) for level in config.levels),
            plan_files=Patterns.from_plain(config.plan_files),
            policies=ByPath(_with_patterns(Policy(*policy)) for policy in config.policies),
        )

    @property
    def all_scratch_roots(self) -> tuple[str, ...]:
        return SCRATCH, *self.scratch_roots

    def scratch_root(self, path: str) -> str | None:
        """The outermost scratch folder that `path` is or lies in, as the path spells it."""
        lowered = f"/{path.lower()}/"
        if not self.scratch_roots and SCRATCH not in lowered:
            return None
        depths = []
        for root in self.all_scratch_roots:
            name = f"/{root.lower()}/"
            if name in lowered:
                end = lowered.index(name) + len(name)
                depths.append(lowered.count("/", 1, end))
        if not depths:
            return None
        return "/".join(path.split("/")[: min(depths)])

    def hides(self, path: str) -> bool:
        """Nothing that is excluded, or in scratch, counts as a skill or a plan."""
        if self.scratch_root(path):
            return True
        return self.exclude.match(path) and not is_within_any(path, self.named)

    def may_show(self, rule: Rule, strict: bool) -> bool:
        """A rule that needs `--strict` is also turned on by a level. One that cannot show need not run."""
        if strict or not rule.strict_only:
            return True
        return any(level.rule_id == rule.id and level.severity != OFF for level in self.levels)

    def level(self, rule_id: str, path: str, is_folder: bool = False) -> str | None:
        """The last setting that applies."""
        if is_folder:
            path += "/"
        for level in reversed(self.levels.covering(path).values()):
            if level.rule_id == rule_id:
                return level.severity
        return None


def ignore_line(root: str, is_folder: bool = True) -> str:
    """The .gitignore line for a scratch root at any depth."""
    line = root
    if "/" in root:
        line = "**/" + line
    if is_folder:
        line += "/"
    return line
