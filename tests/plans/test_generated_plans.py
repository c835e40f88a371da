from mutations import mutations
from support import PLAN, job, plan_yaml

from guard.plans.check_plans import check_plans
from guard.plans.reading.reader import read_plan


def test_generated_plans_never_crash_the_reader():
    sample = plan_yaml(job("a", owns=["a/*"]), job("b", dependsOn=["a"]), options={"capTokens": 9, "maxCalls": 1})
    for data in mutations(sample):
        assert all(problem.line >= 1 for problem in check_plans([read_plan(PLAN, data)])), data
