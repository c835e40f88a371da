"""What a remote has is settled by git's report or by asking it, however wrong the tracking refs are."""

import pytest
from support import KILN, NOTES, skill_md

ZEROS = "0" * 40


@pytest.fixture
def leaked(repo):
    """A guarded clone whose private origin has scratch in the history of main, beside an empty public remote."""
    repo.with_remote().save({"a.txt": "base"})
    repo.save({NOTES: "private"})
    repo.git("rm", "-q", NOTES)
    repo.save()
    repo.publish()
    repo.git("init", "-q", "--bare", "../public.git")
    repo.guard("install")
    return repo


def url(repo, name):
    return str(repo.root.parent / name)


def git_calls(repo, *push):
    """The commands that git runs during a push, a line each."""
    trace = repo.root.parent / "trace"
    trace.unlink(missing_ok=True)
    repo.call("env", f"GIT_TRACE={trace}", "git", "push", "-q", *push)
    return trace.read_text()


def moved_on(repo):
    other = repo.clone(source="../origin.git", name="other")
    other.save({"theirs.txt": "x"})
    other.publish()


@pytest.mark.parametrize(
    "settings",
    [
        pytest.param({"remote.origin.url": "PUBLIC"}, id="set-url"),
        pytest.param({"remote.origin.pushurl": "PUBLIC"}, id="a push URL"),
        pytest.param({"url.PUBLIC.insteadOf": "PRIVATE"}, id="insteadOf"),
        pytest.param({"url.PUBLIC.pushInsteadOf": "PRIVATE"}, id="pushInsteadOf"),
        pytest.param(
            {"remote.origin.url": "PUBLIC", "url.PRIVATE.insteadOf": "PUBLIC", "url.PUBLIC.pushInsteadOf": "PUBLIC"},
            id="the URL that is pushed to is rewritten for reading",
        ),
    ],
)
def test_tracking_refs_from_another_url_let_nothing_out(leaked, settings):
    def filled(text):
        return text.replace("PUBLIC", url(leaked, "public.git")).replace("PRIVATE", url(leaked, "origin.git"))

    for key, value in settings.items():
        leaked.git("config", filled(key), filled(value))
    said = leaked.git_fails("push", "origin", "main:release")
    assert "scratch-committed" in said and NOTES in said


def test_each_of_two_push_urls_is_asked(leaked):
    for name in ("origin.git", "public.git"):
        leaked.git("remote", "set-url", "--add", "--push", "origin", url(leaked, name))
    assert NOTES in leaked.git_fails("push", "origin", "main:release")
    assert leaked.at("../origin.git").git("branch", "--list", "release") == "release"
    assert leaked.at("../public.git").git("for-each-ref") == ""


@pytest.mark.parametrize(
    "purge",
    [["update-ref", "-d", "refs/heads/main"], ["update-ref", "refs/heads/main", "main~2"]],
    ids=["deleted", "rewound"],
)
def test_what_the_server_purged_is_not_revived_although_it_keeps_the_objects(leaked, purge):
    leaked.at("../origin.git").git(*purge)
    assert "scratch-committed" in leaked.git_fails("push", "origin", "main:release")


def test_a_tracking_ref_that_was_made_by_hand_lets_nothing_out(leaked):
    culprit = leaked.save({".frugal-fable/new.md": "private"})
    leaked.git("update-ref", "refs/remotes/origin/made-up", culprit)
    said = leaked.git_fails("push", "origin", "main:release")
    assert "new.md" in said and NOTES not in said


@pytest.mark.parametrize("how", [["--mirror"], ["--all"], ["--tags"]], ids=lambda how: how[0])
def test_pushing_everything_to_a_url(leaked, how):
    leaked.git("tag", "-am", "release", "v1")
    assert NOTES in leaked.git_fails("push", *how, "../public.git")


def test_a_mirror_may_push_to_its_source_and_nowhere_else(leaked):
    mirror = leaked.clone("--mirror", source="../origin.git")
    mirror.guard("install")
    mirror.git("branch", "copy", "main")
    moved_on(leaked)
    mirror.git("push", "../origin.git", "copy")
    assert NOTES in mirror.git_fails("push", "--mirror", "../public.git")


def test_a_stash_of_ignored_files_and_a_notes_ref(repo):
    repo.with_remote().save({".gitignore": ".frugal-fable/\n"})
    repo.guard("install")
    repo.git("notes", "add", "-m", "reviewed")
    repo.git("push", "origin", "main", "refs/notes/commits")
    repo.put({NOTES: "private"})
    repo.git("stash", "--all")
    assert NOTES in repo.git_fails("push", "origin", "stash@{0}:refs/heads/wip")


def test_a_submodule_that_is_pushed_on_demand(repo):
    library = repo.at("../library")
    library.git("init", "-q", "-b", "main")
    library.save()
    library.clone("--bare", name="library.git")
    repo.with_remote().git(
        "-c", "protocol.file.allow=always", "submodule", "-q", "add", url(repo, "library.git"), "lib"
    )
    repo.save()
    repo.at("lib").guard("install")
    repo.at("lib").save({NOTES: "private"})
    repo.git("add", "lib")
    repo.save()
    assert NOTES in repo.git_fails("push", "--recurse-submodules=on-demand", "origin", "main")


def test_a_remote_that_has_moved_on_is_seen_to_have_its_old_scratch_and_no_ref_changes(leaked):
    moved_on(leaked)
    leaked.git("tag", "only-here")
    leaked.at("../origin.git").git("tag", "only-there", "main")
    for setting in ("fetch.prune", "fetch.pruneTags"):
        leaked.git("config", setting, "true")
    refs = leaked.git("for-each-ref")
    leaked.git("push", "origin", "main:topic")
    leaked.git("update-ref", "-d", "refs/remotes/origin/topic")
    assert leaked.git("for-each-ref") == refs
    assert not (leaked.root / ".git/FETCH_HEAD").exists()


def test_other_branches_are_fetched_only_if_the_default_one_does_not_settle_it(leaked):
    moved_on(leaked)
    other = leaked.at("../other")
    unrelated = other.save({"large.bin": "x"})
    other.publish("main:unrelated")
    leaked.git("push", "--dry-run", "origin", "main:topic")
    leaked.git_fails("cat-file", "-e", unrelated)
    other.publish("+main~4:refs/heads/main")
    leaked.git("push", "origin", "main:topic")


def test_a_push_to_a_fork_that_was_never_fetched_gets_a_refusal_that_says_what_to_do(repo):
    repo.save({KILN: "broken"})
    repo.clone("--bare", name="fork.git")
    clone = repo.clone()
    clone.guard("install")
    clone.git("remote", "add", "fork", "../fork.git")
    clone.save({"a.txt": ""})
    assert "git fetch" in clone.git_fails("push", "fork", "main:topic")
    clone.git("fetch", "fork")
    clone.git("push", "fork", "main:topic")


def test_new_scratch_is_refused_without_a_fetch(leaked):
    leaked.git("push", "origin", "main:topic")
    moved_on(leaked)
    leaked.save({NOTES: "new"})
    assert "scratch-committed" in leaked.git_fails("push", "origin", "main:topic")
    leaked.git_fails("cat-file", "-e", leaked.at("../other").git("rev-parse", "HEAD"))


def test_a_clone_without_tracking_refs_builds_on_a_remote_that_has_moved_on(leaked):
    moved_on(leaked)
    leaked.git("remote", "remove", "origin")
    leaked.git("push", "../origin.git", "main:topic")


def test_history_that_the_remote_has_behind_a_tag_alone_is_old(leaked):
    leaked.at("../origin.git").git("tag", "v1", "main")
    leaked.publish("+main~2:refs/heads/main")
    leaked.save({"fix.txt": ""})
    leaked.git("push", "origin", "main:hotfix")


def test_a_remote_that_cannot_be_asked_is_exit_3_only_with_scratch_at_stake(leaked):
    leaked.git("remote", "set-url", "origin", "../gone.git")
    base, tip = leaked.git("rev-parse", "main~2", "main").split()

    def hook(local, remote, code):
        line = f"refs/heads/main {local} refs/heads/main {remote}\n"
        return leaked.guard("hook", "pre-push", "origin", "../gone.git", stdin=line, code=code)

    said = hook(tip, ZEROS, 3).err
    assert NOTES in said and "cannot be asked" in said
    hook(base, ZEROS, 0)
    hook(leaked.save(), tip, 0)


def test_a_runners_start_of_the_range_is_no_proof(leaked):
    start = leaked.git("rev-parse", "HEAD")
    leaked.env |= {"PRE_COMMIT_FROM_REF": start, "PRE_COMMIT_TO_REF": leaked.save()}
    leaked.env |= {"PRE_COMMIT_LOCAL_BRANCH": "refs/heads/main", "PRE_COMMIT_REMOTE_NAME": "origin"}
    for name, code in {"origin.git": 0, "public.git": 1}.items():
        leaked.env["PRE_COMMIT_REMOTE_URL"] = url(leaked, name)
        leaked.guard("hook", "runner", code=code)


def test_clean_history_is_read_once_and_the_remote_is_never_asked(repo):
    first = repo.with_remote().save({"a.txt": "1"})
    repo.save({"a.txt": "2"})
    repo.guard("install")
    assert "ls-remote" not in git_calls(repo, "origin", "main")
    repo.save({"a.txt": "3"})
    tree = repo.git("rev-parse", f"{first}^{{tree}}")
    (repo.root / ".git/objects" / tree[:2] / tree[2:]).unlink()  # reading that commit again would fail
    assert "ls-remote" not in git_calls(repo, "origin", "main:topic")


def test_what_was_clean_is_read_again_for_a_new_root(repo):
    repo.with_remote().save({".notes/a": "private"})
    repo.guard("install")
    repo.git("push", "origin", "main")
    repo.git("init", "-q", "--bare", "../public.git")
    repo.put({".guard.yaml": "scratch: {roots: [.notes]}\n"})
    assert ".notes/a" in repo.git_fails("push", "../public.git", "main")


@pytest.mark.parametrize("damage", [None, b"", b"[1, 2", b"[]", b"null"], ids=repr)
def test_scratch_that_one_remote_has_is_not_remembered_as_clean(leaked, damage):
    leaked.git("push", "origin", "main:topic")
    [memory] = (leaked.root / ".git/guard").glob("searched-*")
    if damage is not None:
        memory.write_bytes(damage)
    assert NOTES in leaked.git_fails("push", "../public.git", "main")


def test_a_remembered_commit_may_be_cleared_away(repo):
    repo.with_remote().save()
    repo.guard("install")
    gone = repo.save({"a.txt": ""})
    repo.git("push", "--dry-run", "origin", "main")
    repo.git("reset", "-q", "--hard", "HEAD~")
    (repo.root / ".git/objects" / gone[:2] / gone[2:]).unlink()
    repo.git("push", "origin", "main")


def test_a_shallow_clone_pushes_where_its_history_is_and_remembers_nothing(leaked):
    shallow = leaked.clone("--depth=1", source=(leaked.root.parent / "origin.git").as_uri())
    shallow.guard("install")
    shallow.save({"b.txt": ""})
    assert "ls-remote" not in git_calls(shallow, "origin", "main:topic")
    leaked.clone("--bare", name="fork.git")
    shallow.git("push", "../fork.git", "main:topic")
    assert "--unshallow" in shallow.git_fails("push", "../public.git", "main")
    shallow.git("fetch", "-q", "--unshallow")
    assert NOTES in shallow.git_fails("push", "../public.git", "main")


@pytest.mark.parametrize("left_out", ["blob:none", "tree:0"])
def test_a_partial_clone_fetches_at_most_once(leaked, left_out):
    for number in range(5):
        leaked.save({f"folder{number}/a.txt": str(number)})
    leaked.publish()
    leaked.at("../origin.git").git("config", "uploadpack.allowFilter", "true")
    partial = leaked.clone(f"--filter={left_out}", source=(leaked.root.parent / "origin.git").as_uri())
    partial.guard("install")
    partial.save({"b.txt": ""})
    packs = partial.root / ".git/objects/pack"
    before = len(list(packs.glob("*.pack")))
    partial.git("push", "origin", "main:topic")
    assert len(list(packs.glob("*.pack"))) == before
    assert NOTES in partial.git_fails("push", "../public.git", "main")
    assert len(list(packs.glob("*.pack"))) <= before + 1


def test_a_graft_is_not_remembered(leaked):
    leaked.put({".git/info/grafts": leaked.git("rev-parse", "main") + "\n"})
    leaked.git("push", "--dry-run", "../public.git", "main")
    (leaked.root / ".git/info/grafts").unlink()
    assert NOTES in leaked.git_fails("push", "../public.git", "main")


def test_a_replacement_hides_nothing_even_where_the_config_asks_for_it(leaked):
    leaked.git("replace", "--graft", "main")
    leaked.git("config", "core.useReplaceRefs", "true")
    assert NOTES in leaked.git_fails("push", "../public.git", "main")


def test_each_of_many_refs_is_judged_from_its_own_base(repo):
    repo.with_remote().save({"skills/old/SKILL.md": "broken"})
    repo.publish()
    repo.guard("install")
    for name, files in {"v1": {KILN: "broken"}, "v2": {KILN: skill_md(), NOTES: "private"}, "v3": {"a": ""}}.items():
        repo.save(files)
        repo.git("tag", name)
    said = repo.git_fails("push", "origin", "--tags", "main")
    assert KILN in said and "skills/old" not in said
    assert said.count("scratch-committed") == 1 and "scratch-leftover" not in said
