"""A large library is checked in several processes, which must not show in the result."""

import json
import random
import shutil
import sys

import pytest
from support import Symlink, skill_md

ON_CORES = "import os; os.sched_getaffinity = lambda _: range({}); from guard.__main__ import run; run()"
BODIES = (
    "[a](refs/a.md) [b](refs/gone.md) [c](../pot3/SKILL.md) [d](../nowhere/x.md)",
    "Read `refs/b.md` and `REFS/a.md`.",
    "```sh\n./scripts/run.sh\n```",
    "Warm it slowly.",
)
EXTRAS = ("refs/a.md", "scripts/run.sh", "agents/openai.yaml")


def library(rng):
    files = {}
    for number in range(900):
        name = f"pot{rng.choice([number] * 30 + [7])}"
        description = rng.choice([f"Throws {number}."] * 30 + ["Throws.", "Mode: wet"])
        more = rng.choice(["", "", "owner: studio\n", "disable-model-invocation: true\n"])
        files[f"skills/pot{number}/SKILL.md"] = skill_md(name, description, more, rng.choice(BODIES))
        files |= {f"skills/pot{number}/{extra}": "a: b" for extra in rng.sample(EXTRAS, rng.randrange(3))}
    return files


def check(repo, cores, *args):
    return json.loads(repo.call(sys.executable, "-c", ON_CORES.format(cores), "check", "--json", *args, code=1).out)


@pytest.mark.skipif(sys.platform != "linux", reason="work is shared only on Linux")
@pytest.mark.parametrize("scope", [[], ["skills"], ["--range", "HEAD~..HEAD"]], ids=["whole", "named", "range"])
def test_any_number_of_processes_finds_the_same(repo, scope):
    repo.save()
    policy = "skills: {policies: [{paths: [linked/], schema: schema.json}, {paths: [skills/pot1*/], max-lines: 5}]}"
    linked = {"linked/a/SKILL.md": Symlink("../../skills/a/SKILL.md"), "skills/a/SKILL.md": skill_md(more="owner: a\n")}
    repo.put({**library(random.Random(0)), **linked, ".guard.yaml": policy, "schema.json": '{"required": ["owner"]}'})
    repo.git("add", "-A")
    repo.save()
    alone = check(repo, 1, "--strict", *scope)
    assert len({each["rule"] for each in alone["findings"]}) >= 10
    assert check(repo, 3, "--strict", *scope) == alone
    shutil.rmtree(repo.root / ".git/guard")
    assert check(repo, 4, "--strict", *scope) == alone
    assert check(repo, 1, "--strict", *scope) == alone
