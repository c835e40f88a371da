import re

import pytest
from support import NOTES, PLAN, Symlink, job, plan_yaml


def commands(hint):
    return [command for command in re.findall(r"`([^`]*)`", hint) if command.startswith("git ")]


@pytest.mark.parametrize(
    "path",
    [
        pytest.param(NOTES, id="at the top"),
        pytest.param("a b/.FRUGAL-fable/x", id="a space, and another letter case"),
        pytest.param("_site/.frugal-fable/x", id="a first letter that a pathspec takes for magic"),
        pytest.param("[x]*/.frugal-fable", id="a file, under a folder that looks like a pattern"),
        pytest.param("it's\n\udcff/.frugal-fable/x", id="a quote, a newline and a byte that is not UTF-8"),
        pytest.param("a/.Süper/x", id="a configured root with an accent"),
        pytest.param("tmp/Agents/x", id="a configured root of two segments"),
    ],
)
def test_the_printed_remedy_works_from_any_folder_and_keeps_the_file(repo, path):
    repo.add({".guard.yaml": "scratch: {roots: [.sÜper/, ./tmp/agents]}\n", path: "private", "x/keep.txt": ""})
    [finding] = repo.findings("--staged")
    assert (finding["rule"], finding["path"]) == ("scratch-staged", path)
    repo.at("x").call("bash", "-c", *commands(finding["hint"]))
    assert repo.rules() == ["scratch-not-ignored"]
    repo.put({".gitignore": re.search(r"add `(.*)` to", finding["hint"])[1]})
    assert repo.rules() == repo.rules("--staged") == []
    assert repo.read(path) == "private" and "x/keep.txt" in repo.git("ls-files")


def test_a_link_or_a_submodule_of_that_name(repo):
    commit = repo.save()
    repo.git("config", "diff.ignoreSubmodules", "all")
    repo.add({"a/.frugal-fable": Symlink("/tmp")})
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{commit},.frugal-fable")
    assert repo.rules("--staged") == ["scratch-staged"] * 2
    repo.save()
    assert repo.rules("--range", "HEAD~..") == ["scratch-committed"] * 2


def test_tracked_scratch_fails_the_repository_but_never_an_unrelated_commit(repo):
    repo.save({NOTES: "# guard: ignore scratch-tracked\n"})
    repo.add({"a.txt": ""})
    assert (repo.rules(), repo.rules("--staged")) == (["scratch-tracked"], ["scratch-leftover"])
    repo.guard("check", "--staged", "--strict")


def test_a_link_into_scratch(repo):
    repo.add({"docs/report.md": Symlink(f"../{NOTES}")})
    assert repo.rules() == repo.rules("--staged") == ["scratch-link"]


def test_only_new_lines_that_cite_an_existing_file_are_reported(repo):
    repo.put({NOTES: "private", ".git/info/exclude": ".frugal-fable/\n"})
    old = f"Old: {NOTES}\n"
    repo.save({"docs/a.md": old, "moved.md": old})
    repo.git("mv", "moved.md", "docs/moved.md")
    text = f"{old}See [it](../{NOTES}).\nNot there: .frugal-fable/gone.md, or .frugal-fable/\n见$ROOT/{NOTES}。\n"
    repo.add({"docs/a.md": text, ".dockerignore": NOTES, PLAN: plan_yaml(job(scratch=NOTES))})
    assert [(each["path"], each["line"]) for each in repo.findings("--staged")] == [("docs/a.md", 2), ("docs/a.md", 4)]


def test_a_range_finds_scratch_that_only_a_merge_brought(repo):
    base = repo.save()
    repo.git("checkout", "-qb", "side")
    repo.save({"side.txt": ""})
    repo.git("checkout", "-q", "main")
    repo.git("merge", "--no-ff", "--no-commit", "side")
    merge = repo.save({NOTES: "private"})
    repo.git("rm", "-q", NOTES)
    repo.save()
    [finding] = repo.findings("--range", f"{base}..HEAD")
    assert merge[:12] in finding["message"]


def test_the_remedy_for_the_last_commit_works(repo):
    base = repo.save()
    repo.save({NOTES: "private", "a.txt": ""})
    repo.call("sh", "-c", " && ".join(commands(repo.findings("--range", f"{base}..")[0]["hint"])))
    assert repo.rules("--range", f"{base}..") == [] and repo.read(NOTES) == "private"


def test_the_remedy_for_older_commits_works_and_keeps_the_other_work(repo):
    base = repo.save()
    repo.save({NOTES: "private", "a.txt": ""})
    repo.save({NOTES: "changed", "b.txt": ""})
    repo.git("tag", "v1")
    repo.git("rm", "-q", NOTES)
    repo.save()
    repo.env["FILTER_BRANCH_SQUELCH_WARNING"] = "1"
    repo.call("sh", "-c", *commands(repo.findings("--range", f"{base}..")[0]["hint"]))
    assert repo.rules("--range", f"{base}..") == repo.rules("--range", f"{base}..v1") == []
    assert (repo.git("ls-files"), repo.git("rev-list", "--count", f"{base}..")) == ("a.txt\nb.txt", "3")


def test_a_force_push_cannot_bring_back_what_the_remote_purged(repo):
    repo.with_remote().save()
    repo.save({NOTES: "leaked"})
    repo.publish()
    other = repo.clone(source="../origin.git")
    other.git("reset", "-q", "--hard", "HEAD~")
    other.save({"clean.txt": ""})
    other.publish("+main")
    repo.guard("install")
    assert "scratch-committed" in repo.git_fails("push", "--force", "origin", "main")


@pytest.mark.parametrize("how", ["--commit", "--squash"])
def test_a_pull_from_a_url_is_not_refused_for_old_faults(repo, how):
    repo.save()
    other = repo.clone()
    other.save({NOTES: "leaked", ".guard.yaml": "key-of-a-newer-guard: true\n"})
    repo.save({"a.txt": ""})
    repo.guard("install")
    said = repo.call("git", "pull", "--no-rebase", how, "../clone", "main").all
    if how == "--squash":
        said += repo.call("git", "commit", "-m", "squash").all
    assert "scratch-leftover" in said and "earlier config" in said


def test_audit_does_not_call_a_tagged_commit_local(repo):
    repo.with_remote().save({NOTES: "private"})
    repo.git("tag", "v1")
    repo.git("tag", "tree", "HEAD^{tree}")
    assert [each["on_remote"] for each in repo.json("scratch", "audit", code=1)["scratch"]] == [None, None]


def test_a_range_starts_at_the_merge_base(repo):
    repo.save({"skills/old/SKILL.md": "broken"})
    repo.git("checkout", "-qb", "side")
    repo.save({"a.txt": ""})
    repo.git("checkout", "-q", "main")
    repo.git("rm", "-rq", "skills")
    repo.save({NOTES: "private"})
    assert repo.rules("--range", "main..side") == repo.rules("--range", "main...side") == []
    assert repo.rules("--range", "0" * 40 + "..side") == ["skill-frontmatter"]
    repo.guard("check", "--range", "main", code=2)


def test_missing_history_is_exit_3_and_says_what_to_fetch(repo):
    repo.save()
    repo.git("branch", "base")
    for _ in range(3):
        repo.save()
    shallow = repo.clone("--depth=2", "--no-single-branch")
    assert "git fetch --unshallow" in shallow.guard("check", "--range", "origin/base..HEAD", code=3).err
    assert "git fetch origin gone" in repo.guard("check", "--range", "origin/gone..HEAD", code=3).err
    shallow.guard("scratch", "audit", code=3)
    shallow.guard("check", "--range", "HEAD~..HEAD")
    single = repo.clone("--depth=1", name="single")
    advice = single.guard("check", "--range", "origin/base..HEAD", code=3).err
    single.call("sh", "-c", " && ".join(commands(advice)))
    single.guard("check", "--range", "origin/base..HEAD")


def test_a_stale_tracking_ref_or_a_replacement_does_not_hide_scratch(repo):
    repo.with_remote().guard("install")
    clean = repo.save()
    culprit = repo.save({NOTES: "private"})
    repo.git("update-ref", "refs/remotes/origin/main", culprit)
    repo.git("replace", culprit, clean)
    assert NOTES in repo.git_fails("push", "origin", "main")


def test_audit_lists_every_refs_history_and_rewrites_nothing(repo):
    repo.with_remote().save()
    assert repo.json("scratch", "audit")["scratch"] == []
    public = repo.save({NOTES: "private"})
    repo.git("rm", "-q", NOTES)
    repo.save()
    repo.publish()
    repo.git("checkout", "-qb", "side")
    private = repo.save({"a/.Frugal-Fable/x": "private"})
    repo.git("checkout", "-q", "main")
    refs = repo.git("for-each-ref")
    report = repo.json("scratch", "audit", code=1)
    found = {(each["path"], each["commit"], each["on_remote"]) for each in report["scratch"]}
    assert found == {(NOTES, public, True), ("a/.Frugal-Fable/x", private, False)}
    assert {each["ref"] for each in report["scratch"]} >= {"side"}
    assert "tester@example.com" in report["scratch"][0]["author"]
    assert "--path .frugal-fable --path a/.Frugal-Fable" in repo.guard("scratch", "audit", code=1).out
    assert repo.git("for-each-ref") == refs
