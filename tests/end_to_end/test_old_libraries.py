"""A library that guard cannot use gets a clear message."""

import sys

from support import KILN, PLAN, job, plan_yaml, skill_md


def test_pyyaml_without_libyaml_gets_a_clear_message(repo):
    repo.put({KILN: skill_md(), PLAN: plan_yaml(job())})
    without = "import sys; sys.modules['yaml._yaml'] = None; from guard.__main__ import run; run()"
    assert "without libyaml" in repo.call(sys.executable, "-c", without, "check", code=3).err


def test_a_python_without_sqlite_gets_a_clear_message(repo):
    without = "import sys; sys.modules['_sqlite3'] = None; from guard.__main__ import run; run()"
    assert "lacks the module `_sqlite3`" in repo.call(sys.executable, "-c", without, "skills", "index", code=3).err
