"""Running the guards on a scope."""

from guard.config.context import Context
from guard.config.model import Config
from guard.core.findings import Report
from guard.core.rule import Problem
from guard.engine.guards import GUARDS, nothing_checked
from guard.engine.judging import judge, sources_in
from guard.engine.options import Options
from guard.repo.scope import Scope


def context_for(scope: Scope, options: Options, config: Config | None = None) -> Context:
    """The config is the scope's own, unless one is given."""
    return Context(scope, config or options.loader.load(scope.snapshot), options.loader, options.strict)


def check(scope: Scope, options: Options, config: Config | None = None) -> Report:
    return run_guards(context_for(scope, options, config), options.only)


def run_guards(context: Context, only: list[str]) -> Report:
    problems: list[Problem] = []
    numbers = nothing_checked()
    for guard in GUARDS:
        if guard.name not in only or not guard.concerns(context):
            continue
        checked = guard.load().check(context)
        problems += checked.problems
        if guard.is_counted:
            numbers[guard.name] = checked.number
    findings = judge(problems, context.config, context.strict, sources_in(context.snapshot))
    return Report(findings, numbers)
