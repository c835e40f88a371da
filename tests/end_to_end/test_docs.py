"""The docs' examples do what they show."""

import json
import re
import shutil
import sys

import pytest
from manual import PAGES, blocks, file_shown
from support import PROJECT


@pytest.mark.parametrize("page", [page for page in PAGES if blocks("console", [page])], ids=lambda page: page.name)
def test_console_sessions(repo, page):
    """Each page starts in a guarded repository that holds the examples. `...` stands for any text."""
    shutil.copytree(PROJECT / "examples", repo.root / "examples")
    repo.git("add", "-A")
    repo.save()
    repo.guard("init")
    for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks("console", [page]))):
        printed = repo.call("bash", "-c", f"exec 2>&1; {command}", code=None).out
        assert re.fullmatch(re.escape(shown).replace(re.escape("..."), ".*"), printed, re.DOTALL), printed


def test_files_and_programs(repo):
    repo.put({".guard.yaml": file_shown(".guard.yaml").replace("ignore-comments: false", "")})
    repo.put({"old/SKILL.md": blocks("markdown")[0]})
    repo.put({"a.plan.yaml": blocks("yaml", [PROJECT / "guard/bundled/plan-delegation/SKILL.md"])[0]})
    assert repo.json("check", "--strict") == {
        "version": 1,
        "checked": {"skills": 1, "plans": 1, "plugins": 0},
        "findings": [],
    }
    repo.call(sys.executable, "-c", *blocks("python"))
    assert all(map(json.loads, blocks("json")))


def test_the_rule_reference_is_current(folder):
    assert folder.guard("explain", "--markdown").out == (PROJECT / "docs/rules.md").read_text(encoding="utf-8")


def test_links_between_pages():
    for page in PAGES:
        for target, anchor in re.findall(
            r"\]\(([^)#]*)#?([^)]*)\)", re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))
        ):
            headings = re.findall(r"(?m)^#+ (.*)", (page.parent / target).read_text("utf-8"))
            assert not anchor or anchor in [each.lower().replace(" ", "-") for each in headings], (page, anchor)


def test_ci_runs_the_readmes_test_command():
    [command] = [block.strip() for block in blocks("sh", PAGES[:1]) if "pytest" in block]
    assert command in (PROJECT / ".ci/run").read_text()
