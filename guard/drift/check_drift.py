"""The lock, the mirrors and the catalogs as one guard."""

from guard.config.context import Checked, Context
from guard.drift import find
from guard.drift.catalogs import check_catalogs
from guard.drift.locking import check_lock
from guard.drift.mirrors import check_mirrors

RULES = (*check_lock.RULES, *check_mirrors.RULES, *check_catalogs.RULES)


def check(context: Context) -> Checked:
    problems = []
    if find.concerns_lock(context):
        problems += check_lock.check(context).problems
    if find.concerns_mirrors(context):
        problems += check_mirrors.check(context).problems
    if find.concerns_catalogs(context):
        problems += check_catalogs.check(context).problems
    return Checked(problems)
