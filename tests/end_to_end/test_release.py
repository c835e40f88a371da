"""guard installs and works away from its checkout."""

import os
import sys

import pytest
from support import KILN, NOTES, skill_md


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_does_the_main_job(repo, release, source):
    venv = repo.root.parent / "venv"
    repo.call(sys.executable, "-m", "venv", str(venv))
    repo.env["PATH"] = os.pathsep.join([str(venv / "bin"), repo.env["PATH"]])
    package = f"git+{release.root.as_uri()}"
    if source == "wheel":
        repo.call("pip", "wheel", "-q", "--no-deps", "-w", "../dist", str(release.root))
        [package] = (repo.root.parent / "dist").glob("frugal_guard-*.whl")
    repo.call("pip", "install", "-q", str(package))
    bundled = repo.json("skills", "bundled")
    assert bundled["path"].startswith(str(venv)) and bundled["skills"] == ["plan-delegation", "skill-search"]
    assert repo.json("check", "--strict", bundled["path"])["checked"]["skills"] == 2
    assert "upperBound" in repo.guard("plan", "schema").out
    assert "[serve]" in repo.guard("skills", "mcp", code=3).err
    repo.guard("init")
    repo.add({KILN: skill_md()})
    repo.git("commit", "-qm", "good")
    assert repo.search("firing") == ["kiln"]
    repo.add({NOTES: "private"})
    assert NOTES in repo.git_fails("commit", "-qm", "bad")
    repo.put({".pre-commit-config.yaml": "repos:\n"})
    assert "repo: local" in repo.guard("init", code=1).out  # a folder of this machine is never offered as `repo`


@pytest.mark.parametrize(
    ("words", "offered"), [("sk", "skills"), ("skills se", "search"), ("explain plan-g", "plan-gate")]
)
def test_shell_completion(folder, words, offered):
    folder.env |= {
        "_GUARD_COMPLETE": "bash_complete",
        "COMP_WORDS": f"guard {words}",
        "COMP_CWORD": str(len(words.split())),
    }
    assert f"plain,{offered}\n" in folder.guard().out
