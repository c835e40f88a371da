"""What `guard plan adapter` does before, or without, a client."""

import json
import shutil

import pytest
from clients import NAMES
from support import BUDGET, PLAN, job, plan_yaml

from guard.core.errors import UsageError
from guard.plans.agents.clients import CLIENTS
from guard.plans.agents.process import refuse_shell_characters
from guard.plans.agents.request import Request


def read(fields, root):
    return Request(json.dumps(fields).encode(), str(root))


@pytest.mark.parametrize("name", NAMES)
def test_a_missing_client_is_named_with_the_way_to_install_it(repo, name):
    programs = repo.root.parent / "bin"
    programs.mkdir()
    for needed in ("git", "guard"):
        (programs / needed).symlink_to(shutil.which(needed, path=repo.env["PATH"]))
    repo.env["PATH"] = str(programs)
    repo.put({PLAN: plan_yaml(options=BUDGET)})
    for command in (["adapter", name], ["run", PLAN, "--agent", name]):
        refusal = repo.guard("plan", *command, stdin=json.dumps({"task": job()}), code=2)
        assert f"npm install -g {CLIENTS[name].package}" in refusal.err
    assert not (repo.root / ".frugal-fable").exists()


BAD_REQUESTS = {
    "a list": ([], "must be an object"),
    "a task without a tier": ({"task": job(tier=...)}, "has no `tier`"),
    "evidence outside scratch": ({"task": job(scratch="../x.md")}, "`scratch` must be"),
    "an unknown role": ({"task": job(), "role": "boss"}, "`role` must be"),
    "a bound as text": ({"task": job(), "limits": {"maxTotalTokens": "5"}}, "`maxTotalTokens` must be an integer"),
    "a dependency as text": ({"task": job(), "dependencies": ["a"]}, "each entry of `dependencies`"),
    "a path that leaves": ({"task": job(), "othersOwn": ["../a"]}, "`..` segment"),
}


@pytest.mark.parametrize("case", BAD_REQUESTS)
def test_a_bad_request_is_refused_with_its_fault(tmp_path, case):
    fields, fault = BAD_REQUESTS[case]
    with pytest.raises(UsageError, match=fault):
        read(fields, tmp_path)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("role", "tier"), [("work", "judgment"), ("work", "economy"), ("review", "judgment")])
def test_no_argument_bypasses_permissions_or_is_one_for_cmd_exe(tmp_path, name, role, tier):
    task = job(tier=tier, objective="a & b", checks=['make "%PATH%" | tee ^log'])
    if tier != "economy":
        task["owns"] = ["a&b/"]
    arguments = CLIENTS[name](read({"task": task, "role": role}, tmp_path), str(tmp_path)).arguments()
    refuse_shell_characters([f"{name}.CMD", *arguments])
    said = " ".join(arguments).replace(str(tmp_path), "").lower()
    assert "bypass" not in said and "danger" not in said


def test_a_model_name_that_cmd_exe_would_act_on_is_refused():
    refuse_shell_characters(["claude.exe", "--model=a&b"])
    with pytest.raises(UsageError, match="a&b"):
        refuse_shell_characters(["claude.cmd", "--model=a&b"])
