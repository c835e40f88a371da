"""A run in words."""

from collections.abc import Iterator

from guard.core.text import count
from guard.plans.model import Plan
from guard.plans.results import MEASURED, RunReport


def run_as_text(plan: Plan, report: RunReport) -> Iterator[str]:
    width = max((len(result.id) for result in report.results), default=0)
    for result in report.results:
        cost = f"{result.usage:,} {'measured' if result.basis == MEASURED else 'estimated'}" if result.basis else ""
        yield f"{result.id:{width}}  {result.status:8}  {cost:>17}  {result.reason or ''}".rstrip()
    accepted = sum(result.status == "accepted" for result in report.results)
    yield f"{accepted:,} of {count(len(report.results), 'task')} accepted."
    limit = f", against an admission limit of {plan.options['capTokens']:,}" if plan.options else ""
    yield f"Tokens: {report.measured:,} measured and {report.estimated:,} estimated{limit}."
    if report.usage_detail:
        yield (
            "As the adapter splits them: " + ", ".join(f"{n:,} {part}" for part, n in report.usage_detail.items()) + "."
        )
