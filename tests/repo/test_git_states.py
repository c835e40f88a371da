"""However git keeps its data, the verdicts are the same."""

import os

import pytest
from support import KILN, NOTES, PLAN, job, plan_yaml, skill_files, skill_md

GOOD = {**skill_files(wheel="Throws.", é="Accented."), "far/away/SKILL.md": skill_md("away"), "far/away/a.md": "a"}
BAD = {KILN: skill_md(description="a: b"), NOTES: "private", PLAN: plan_yaml(job(tier="opus"))}


def same_verdicts(repo, base=None):
    def errors(*args):
        return {each["path"] for each in repo.findings(*args) if each["severity"] == "error"} - {"skills/kiln"}

    assert errors() == set()
    repo.put(BAD)
    repo.git("add", "--sparse", "--force", *BAD)
    assert errors() == errors("--staged") == set(BAD)
    assert repo.json("check", code=1)["checked"] == {"skills": 4, "plans": 1, "plugins": 0}
    repo.guard("install")
    assert NOTES in repo.git_fails("commit", "-m", "bad")
    base = base or repo.git("rev-parse", "HEAD")
    repo.git("commit", "--no-verify", "-qm", "bad")
    assert errors("--range", f"{base}..HEAD") == set(BAD)
    assert len(repo.json("scratch", "audit", code=1)["scratch"]) == 1
    assert repo.search("throws") == ["wheel"]


def prepare(repo, *options):
    repo.git("init", "-q", "-b", "main", *options)
    repo.add(GOOD)
    repo.lock()
    return repo


@pytest.mark.parametrize(
    "command",
    [
        ["update-index", "--index-version=4"],
        ["update-index", "--split-index"],
        ["sparse-checkout", "set", "skills"],
        ["sparse-checkout", "set", "--sparse-index", "skills"],
        ["config", "diff.orderFile", ".gitignore"],
        ["config", "color.ui", "always"],
    ],
    ids=" ".join,
)
def test_index_formats_and_settings(folder, command):
    prepare(folder).put({".gitignore": ""})
    folder.git(*command)
    same_verdicts(folder)


def test_sha256(folder):
    same_verdicts(prepare(folder, "--object-format=sha256"))


def test_reftable(folder, tool):
    folder.env["PATH"] = os.pathsep.join([str(tool("git").parent), folder.env["PATH"]])
    if "--ref-format" not in folder.call("git", "init", "-h", code=None).all.replace("[no-]", ""):
        pytest.skip("this git has no reftable")
    same_verdicts(prepare(folder, "--ref-format=reftable"))


def test_partial_clone(folder):
    prepare(folder).git("config", "uploadpack.allowFilter", "true")
    clone = folder.clone("--filter=blob:none", "--sparse")
    clone.git("sparse-checkout", "set", "skills")
    same_verdicts(clone)


def test_ascii_locale(folder):
    folder.env |= {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONIOENCODING": "ascii"}
    same_verdicts(prepare(folder))
    assert folder.guard("skills", "fetch", "é").out == GOOD["skills/é/SKILL.md"]


def test_submodules_are_not_entered(folder):
    inner = folder.at("../inner")
    inner.git("init", "-q")
    inner.save({"x/SKILL.md": "broken"})
    prepare(folder).git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(inner.root), "vendor")
    folder.save()
    assert folder.rules("vendor") == ["skill-frontmatter"]
    same_verdicts(folder)


def test_a_merge_in_progress(folder):
    prepare(folder).git("checkout", "-qb", "side")
    folder.save({"a.txt": "theirs"})
    folder.git("checkout", "-q", "main")
    base = folder.save({"a.txt": "ours"})
    folder.git_fails("merge", "side")
    assert (folder.rules(), folder.rules("--staged")) == (["skill-name-format"], [])
    folder.add({"a.txt": "both"})
    same_verdicts(folder, base)


def test_intent_to_add_is_not_staged(repo):
    repo.put(BAD)
    repo.git("add", "--intent-to-add", "--force", *BAD)
    assert repo.rules("--staged") == []
    assert len(repo.rules()) == 3
    repo.add({KILN: ""})
    assert repo.rules("--staged") == ["skill-frontmatter"]


def test_a_bare_repository_can_check_a_range(repo):
    repo.save()
    repo.save(BAD)
    bare = repo.clone("--bare")
    assert len(bare.rules("--range", "HEAD~..HEAD")) == 3
    assert "--range" in bare.guard("check", code=3).err
