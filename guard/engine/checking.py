"""Running the guards on a scope."""

from guard.config.context import Context
from guard.config.model import NAME, Config
from guard.config.roots import with_local_roots
from guard.core.findings import Report
from guard.core.rule import Problem
from guard.engine.guards import GUARDS, nothing_checked
from guard.engine.judging import judge, sources_in
from guard.engine.options import Options
from guard.repo.scope import Scope


def context_for(scope: Scope, options: Options, config: Config | None = None) -> Context:
    """The config is the scope's own, unless one is given."""
    _fetch_beforehand(scope)
    config = with_local_roots(config or options.loader.load(scope.snapshot), options.loader, scope.snapshot)
    return Context(scope, config, options.loader, options.strict)


def _fetch_beforehand(scope: Scope) -> None:
    """So that a partial clone goes to its remote once, and not once for each guard."""
    snapshot = scope.snapshot
    if not snapshot.repo or not snapshot.repo.is_partial:
        return
    entries = scope.containing(*(part for guard in GUARDS for part in guard.reads))
    earlier = [old for entry in entries for old in scope.before(entry.path)]
    snapshot.fetch([*entries, *earlier, *snapshot.links, *snapshot.under(NAME)])


def check(scope: Scope, options: Options, config: Config | None = None) -> Report:
    return run_guards(context_for(scope, options, config), options.only)


def run_guards(context: Context, only: list[str]) -> Report:
    problems: list[Problem] = []
    numbers = nothing_checked()
    others = 0
    for guard in GUARDS:
        if guard.name not in only or not guard.concerns(context):
            continue
        checked = guard.load().check(context)
        problems += checked.problems
        others += checked.others
        if guard.is_counted:
            numbers[guard.name] = checked.number
    findings = judge(problems, context.config, context.strict, sources_in(context.snapshot))
    return Report(findings, numbers, others)
