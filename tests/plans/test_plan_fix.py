import json

import pytest
from support import PLAN, job, plan_yaml

from guard.core.edits import edited
from guard.plans.reading.reader import read_plan


def fixed(text):
    plan = read_plan(PLAN, text.encode())
    assert plan.faults
    return edited(plan.source, [edit for fault in plan.faults for edit in fault.edits])


MENDED = {
    "a boolean of YAML 1.1": ({"highStakes": "no"}, {"highStakes": "false"}),
    "a value whose anchor nothing uses": ({"highStakes": "&gate no"}, {"highStakes": "&gate false"}),
    "a number with separators": ({"upperBound": "1_000"}, {"upperBound": "1000"}),
    "a number as an id": ({"id": "010  # the first"}, {"id": '"010"  # the first'}),
    "a tier in capitals": ({"tier": "Judgement"}, {"tier": "judgment"}),
    "a key in another style": ({"stop_when": []}, {"stopWhen": []}),
}
LEFT = {
    "a value that an alias shares": {"highStakes": "&word no", "objective": "*word"},
    "an alias": {"x-word": "&word Economy", "tier": "*word"},
    "text that a hash sign cuts short": {"objective": "404 #12 must go"},
    "text that a comma cuts in two": {"stopWhen": "[1,000 failures, after 2,500]"},
    "two spellings of one key": {"stop_when": ["a"], "StopWhen": ["b"]},
    "a key beside its right spelling": {"stop_when": ["a"], "stopWhen": ["b"]},
    "a key that may be switched off": {"_checks": ["make deploy"]},
    "a dash that may start a list": {"-owns": []},
    "a thousand, or one": {"upperBound": "1.000"},
    "a model as a tier": {"tier": "opus"},
}


@pytest.mark.parametrize("case", MENDED)
def test_what_can_mean_one_thing_is_mended(case):
    before, after = MENDED[case]
    assert fixed(plan_yaml(job(**before))) == plan_yaml(job(**after))


@pytest.mark.parametrize("case", LEFT)
def test_what_could_mean_more_is_left(case):
    fields = LEFT[case]
    text = plan_yaml(job(**dict.fromkeys(fields, ...)) | fields)
    assert fixed(text) == text


def test_json_stays_json(repo):
    repo.put({"plan.json": json.dumps([job(tier="Economy", upperBound="100", stop_when=[])])})
    repo.guard("plan", "check", "plan.json", "--fix")
    assert json.loads(repo.read("plan.json")) == [job(tier="economy", stopWhen=[])]
