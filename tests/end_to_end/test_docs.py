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


@pytest.mark.parametrize("page", [*PAGES, PROJECT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_between_pages(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8"))
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / (target or page.name)
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_ci_runs_the_readmes_test_command():
    [command] = [block.strip() for block in blocks("sh", PAGES[:1]) if "pytest" in block]
    assert command in (PROJECT / ".ci/run").read_text()
