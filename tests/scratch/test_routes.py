"""Each route by which scratch could leave the machine, with plain hooks and under both runners."""

import pytest
from support import KILN, NOTES, PLAN, job, plan_yaml, skill_md


@pytest.fixture(params=["plain", "pre-commit", "prek"])
def guarded(request, repo):
    if request.param == "plain":
        repo.save()
        repo.guard("init")
    else:
        request.getfixturevalue("under")(request.param)
    return repo.with_remote()


def on_branch(repo, name, files):
    repo.git("checkout", "-qb", name)
    commit = repo.save(files)
    repo.git("checkout", "-q", "main")
    return commit


def test_commit(guarded):
    guarded.add({KILN: skill_md(), PLAN: plan_yaml()})
    assert "reindexed 1 skill (kiln)" in guarded.call("git", "commit", "-m", "good").all
    assert guarded.json("skills", "status")["drift"] == []
    for path, content in {NOTES: "private", KILN: "broken", PLAN: plan_yaml(job(tier="opus"))}.items():
        guarded.add({path: content})
        assert path in guarded.git_fails("commit", "-m", "bad")
        assert guarded.read(path) == content
        guarded.git("reset", "-q", "--hard")


def test_clean_and_conflicted_merges(guarded):
    on_branch(guarded, "side", {NOTES: "private", "a.txt": "theirs"})
    assert NOTES in guarded.git_fails("merge", "--no-ff", "side")
    guarded.git("merge", "--abort")
    guarded.save({"a.txt": "ours"})
    assert "CONFLICT" in guarded.git_fails("merge", "side")
    guarded.add({"a.txt": "both"})
    assert NOTES in guarded.git_fails("commit", "--no-edit")


def test_am(guarded):
    on_branch(guarded, "side", {NOTES: "private\n"})
    assert NOTES in guarded.git_fails("am", guarded.git("format-patch", "-1", "side", "-o", ".."))


def test_first_push_later_refs_and_tags(guarded):
    guarded.git("checkout", "-qb", "side")
    culprit = guarded.save({NOTES: "private"})
    guarded.git("rm", "-q", NOTES)
    guarded.save()
    guarded.git("tag", "-am", "release", "v1")
    guarded.git("tag", "tree", f"{culprit}^{{tree}}")
    guarded.git("checkout", "-q", "main")
    for refs in (["side"], ["main", "side"], ["main", "v1"]):
        assert culprit[:12] in guarded.git_fails("push", "origin", *refs)
    assert NOTES in guarded.git_fails("push", "origin", "main", "tree")
    guarded.git("push", "origin", "main")
    assert NOTES in guarded.git_fails("push", "origin", "side")
    assert guarded.git("ls-remote", "origin", "side", "v1", "tree") == ""


def test_force_push_over_a_commit_never_fetched(guarded):
    guarded.publish()
    other = guarded.clone(source="../origin.git")
    other.save({"theirs.txt": "x"})
    other.publish()
    guarded.save({NOTES: "private"})
    assert NOTES in guarded.git_fails("push", "--force", "origin", "main")
    guarded.git("reset", "-q", "--hard", "HEAD~")
    guarded.save({"ours.txt": "x"})
    guarded.git("push", "--force", "origin", "main")


def test_what_the_remote_has_can_be_pulled_built_on_and_cleaned_up(guarded):
    guarded.publish()
    other = guarded.clone(source="../origin.git")
    other.save({NOTES: "leaked", KILN: "broken"})
    other.publish()
    guarded.save({"ours.txt": "x"})
    guarded.git("pull", "--no-rebase", "origin", "main")
    guarded.git("push", "origin", "main", "main:copy")
    guarded.git("rm", "-q", NOTES)
    guarded.git("commit", "-m", "clean up")
    guarded.git("push", "origin", "main", ":copy")
    guarded.git("init", "-q", "--bare", "../public.git")
    guarded.git("remote", "add", "public", "../public.git")
    assert NOTES in guarded.git_fails("push", "public", "main")


def test_the_index_follows_checkout_merge_and_rebase(guarded):
    guarded.save({KILN: skill_md()})
    guarded.git("checkout", "-qb", "side")
    guarded.save({"skills/wheel/SKILL.md": skill_md("wheel")})
    guarded.git("checkout", "-q", "main")
    guarded.save({KILN: skill_md(description="Changed.")})
    for step in (["checkout", "side"], ["rebase", "main"], ["checkout", "main"], ["merge", "side"]):
        guarded.git(*step)
        assert guarded.json("skills", "status")["drift"] == []


def test_a_checkout_leaves_an_indexed_unstaged_edit_alone(guarded):
    guarded.save({KILN: skill_md()})
    guarded.put({KILN: skill_md(description="Not staged.")})
    guarded.guard("skills", "index")
    guarded.git("checkout", "-qb", "side")
    assert guarded.json("skills", "status")["drift"] == []


def test_the_lock_is_written_and_unstaged_work_is_kept(guarded):
    guarded.add({KILN: skill_md(), "work.txt": "committed"})
    guarded.lock("--pin", ".")
    guarded.add({KILN: skill_md(description="Staged.")})
    guarded.put({"work.txt": "unstaged"})
    assert "git add guard.lock" in guarded.git_fails("commit", "-m", "edit")
    guarded.git("add", "guard.lock")
    guarded.git("commit", "-m", "edit")
    assert guarded.git("status", "--porcelain") == "M work.txt"


@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
def test_manual_runs_and_the_separate_ids(under, runner):
    repo = under(runner, ["guard-skills", "guard-scratch", "guard-plans"])
    repo.call(runner, "run", "--all-files")
    repo.save({NOTES: "private", KILN: "broken", PLAN: ""})
    for hook, path in {"guard-skills": KILN, "guard-scratch": NOTES, "guard-plans": PLAN}.items():
        said = repo.call(runner, "run", hook, "--all-files", code=1).out
        assert [each for each in (KILN, NOTES, PLAN) if each in said] == [path]
    repo.git("rm", "-q", NOTES)
    repo.save()
    assert NOTES in repo.call(runner, "run", "--from-ref", "HEAD~2", "--to-ref", "HEAD", code=1).out
    repo.call(runner, "run", "--from-ref", "HEAD~1", "--to-ref", "HEAD")
