"""Every kind of snapshot gives the answers that a whole listing would."""

import random
import shutil

import pytest
from support import KILN, NOTES, Symlink, skill_files, skill_md

from guard.repo.git import Repo
from guard.repo.listing import FILE, Entry, Listing
from guard.repo.snapshots.index import Index
from guard.repo.snapshots.near import NearTree
from guard.repo.snapshots.snapshot import Snapshot, Stored
from guard.repo.snapshots.worktree import WorkTree

FOLDERS = ["a", "a.b", "a0", "é", "a/a", "a/B", "a/a/x y"]
PATHS = [f"{folder}/{name}" for folder in FOLDERS for name in ("f", "f.md", "SKILL.md")]


def test_a_listing_agrees_with_a_dict():
    rng = random.Random(0)
    model = {}
    listing = Listing(b"", 40)
    for _ in range(12):
        paths = ["/".join(rng.choices(["a", "a.b", "a0", "B", "é", "\udcff", "x\ty"], k=4)) for _ in range(300)]
        changes = {path: rng.choice([Entry(FILE, "", path), Entry(FILE, "1" * 40, path), None]) for path in paths}
        listing = listing.patched(changes)
        model = {path: entry for path, entry in (model | changes).items() if entry}
        assert [listing.get(path) for path in paths] == [model.get(path) for path in paths]
        for folder in ("a", "a/é", "a.b/a0/B", "c"):
            below = {entry for path, entry in model.items() if path.startswith(folder + "/")}
            assert (set(listing.below(folder)), listing.has_folder(folder)) == (below, bool(below))
        assert set(listing.containing("/b\0")) == {entry for path, entry in model.items() if path.endswith("/B")}


@pytest.fixture
def opened(repo, monkeypatch):
    monkeypatch.setattr("os.environ", repo.env)
    return lambda: Repo.find(str(repo.root))


def stir(repo, rng):
    for path in rng.sample(PATHS, 6):
        (repo.root / path).unlink(missing_ok=True)
        content = rng.choice([None, None, str(rng.random()), Symlink("f.md")])
        if content and not path.endswith("f.md"):
            repo.put({path: content})
        elif content:
            repo.put({path: str(rng.random())})


def answers(snapshot):
    return {
        "files": [snapshot.get(path) for path in (*PATHS, *FOLDERS)],
        "folders": [snapshot.is_folder(path) for path in (*PATHS, *FOLDERS)],
        "below": [snapshot.under(folder) for folder in FOLDERS],
        "skills": sorted(snapshot.ending("skill.md")),
        "links": sorted(snapshot.links),
    }


@pytest.mark.parametrize("bulky", [100, 1 << 16], ids=["bulky answers", "small answers"])
def test_the_index_and_a_commit_agree_with_gits_own_listing(repo, opened, monkeypatch, bulky):
    monkeypatch.setattr("guard.repo.snapshots.searches._BULKY", bulky)
    rng = random.Random(0)
    for _ in range(15):
        stir(repo, rng)
        repo.git("add", "-A")
        listed = answers(Stored(opened(), Listing(opened().run("ls-files", "-sz"), 40)))
        index = Index(opened())
        assert answers(index) == listed
        index.keep_searches()
        if rng.random() < 0.6:
            assert answers(Snapshot.of_commit(opened(), repo.save())) == listed


def test_bulky_answers_that_were_since_kept_for_another_commit_are_not_used(repo, opened, monkeypatch):
    monkeypatch.setattr("guard.repo.snapshots.searches._BULKY", 0)
    monkeypatch.setattr("guard.repo.snapshots.searches._FAR", 0)

    def search_and_keep():
        index = Index(opened())
        index.ending(".md")
        index.keep_searches()

    first = repo.save({"a.md": ""})
    search_and_keep()
    commit = Snapshot.of_commit(opened(), first)
    assert commit.links == []
    repo.save({"b.md": ""})
    search_and_keep()
    assert [entry.path for entry in commit.ending(".md")] == ["a.md"]


def test_a_tree_that_looks_near_some_paths_agrees_with_the_whole(repo, opened):
    rng = random.Random(1)
    repo.save({".gitignore": "a0/f\n"})
    for _ in range(15):
        stir(repo, rng)
        whole, near = WorkTree(opened()), NearTree(opened(), rng.sample(FOLDERS, 2), ["", "a"], "SKILL.md")
        (repo.root / "a").mkdir(exist_ok=True)
        for folders in (["", "a"], ["a/a"]):
            skills = [sorted(tree.hashed(tree.in_subfolders(folders, "SKILL.md"))) for tree in (whole, near)]
            assert skills[0] == skills[1]
        for path in PATHS:
            found = [tree.hashed(list(filter(None, [tree.get(path)]))) for tree in (whole, near)]
            assert found[0] == found[1]
            assert near.resolve(path) == whole.resolve(path)
        assert [near.under(folder) for folder in FOLDERS] == [whole.under(folder) for folder in FOLDERS]
        repo.git("add", "-A")
        repo.save()


def git_commands(repo, *command, code=0):
    trace = repo.root.parent / "trace"
    trace.unlink(missing_ok=True)
    traced = repo.at(".")
    traced.env["GIT_TRACE"] = str(trace)
    traced.guard(*command, code=code)
    return [line.partition("built-in: git ")[2] for line in trace.read_text().splitlines() if "built-in: git " in line]


def test_a_commit_hook_lists_all_paths_only_the_first_time(repo):
    repo.save({"a.txt": "a"})
    repo.add({"b.txt": "b"})
    assert "ls-files -sz" in git_commands(repo, "hook", "pre-commit")
    repo.save({NOTES: "private"})
    repo.add({"c.txt": "c"})
    assert "ls-files -sz" not in git_commands(repo, "hook", "pre-commit")
    assert "scratch-leftover" in repo.guard("hook", "pre-commit").out


def test_searches_that_were_kept_for_a_commit_that_is_gone_are_done_anew(repo):
    first = repo.save({"a.txt": "a"})
    repo.guard("hook", "pre-commit")
    repo.add({NOTES: "private"})
    repo.git("commit", "-q", "--amend", "-m", "another")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    repo.git_fails("cat-file", "-e", first)
    repo.add({"b.txt": "b"})
    assert "scratch-leftover" in repo.guard("hook", "pre-commit").out


@pytest.mark.parametrize("view", [[], ["--range", "HEAD~..HEAD"]], ids=["tree", "range"])
def test_a_partial_clone_fetches_once(repo, view):
    links = {f".claude/skills/pot{number}": Symlink(f"../../skills/pot{number}") for number in range(5)}
    data = {f"data/{number}.yaml": f"n: {number}\n" for number in range(5)}
    for verb in ("Throws", "Trims"):
        repo.save({**skill_files(**{f"pot{number}": f"{verb} {number}." for number in range(5)}), **links, **data})
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = repo.clone("--filter=blob:none", "--sparse")
    assert sum(command.startswith("fetch") for command in git_commands(clone, "check", *view)) == 1
    assert clone.json("check", *view)["checked"]["skills"] == 5


def test_the_working_tree_is_judged_as_git_would_store_it(repo):
    repo.put({".gitattributes": "*.md working-tree-encoding=UTF-16\n", KILN: skill_md().encode("utf-16")})
    assert repo.rules() == []
    repo.git("config", "filter.headless.clean", "sed 1d")
    repo.put({".gitattributes": "*.md filter=headless\n", KILN: skill_md()})
    assert repo.rules() == ["skill-frontmatter"]
    assert repo.git("count-objects").startswith("0 objects")


def test_what_is_staged_during_a_search_is_not_kept_as_part_of_the_commit(repo, opened):
    repo.save({"a.txt": "a"})
    index = Index(opened())
    assert index.changes == {}
    repo.add({"link": Symlink("a.txt")})
    assert len(index.links) == 1
    index.keep_searches()
    repo.git("rm", "-qf", "link")
    assert Index(opened()).links == []


def test_git_is_asked_about_any_number_of_paths_whatever_it_warns_of(repo, opened):
    repo.put({".gitignore": "build/\n!kept\n", "link": Symlink("build")})
    asked = opened()
    paths = ["build/a", "kept", "a/" * 3000, "link/beyond", "build/b"]
    assert [asked.ignored(path) for path in paths] == [True, False, False, False, True]


def test_many_files_are_read_as_git_has_them_whatever_is_on_the_disk(repo, opened):
    files = {f"notes/{number}.md": f"note {number}\n" for number in range(30)}
    repo.save(files)
    repo.git("update-index", "--assume-unchanged", "notes/1.md", "notes/2.md")
    repo.put({"notes/1.md": "another\n"})
    (repo.root / "notes/2.md").unlink()
    tree = WorkTree(opened())
    assert {entry.path: data.decode() for entry, data in tree.read(tree.under("notes"), 100)} == files


def test_many_links_are_followed_as_they_are_on_disk(repo, opened):
    repo.save({f"links/{number}": Symlink(f"../old/{number}") for number in range(50)})
    repo.put({f"links/{number}": Symlink(f"../new/{number}") for number in range(0, 50, 2)})
    expected = [f"{['new', 'old'][number % 2]}/{number}" for number in range(50)]
    for tree in (WorkTree(opened()), NearTree(opened(), ["elsewhere"])):
        assert [tree.resolve(f"links/{number}") for number in range(50)] == expected


def test_a_look_at_one_far_path_agrees_with_the_whole(repo, opened):
    tracked = ("linked", "filed", "gone", "sparse", "edited", "thinned", "flattened", "emptied")
    repo.save({".gitignore": "ignored/\n", "thinned/f": ""} | {f"{top}/in/f": "" for top in tracked})
    repo.git("update-index", "--skip-worktree", "sparse/in/f")
    for top in ("module", "nested"):
        repo.at(top).git("init", "-q")
        repo.at(top).save({"in/f": ""})
    repo.git("add", "module")
    for folder in ("linked", "filed", "gone", "sparse", "thinned/in", "flattened/in"):
        shutil.rmtree(repo.root / folder)
    repo.put({"flattened/in": ""})
    (repo.root / "emptied/in/f").unlink()
    repo.put({"linked": Symlink("edited"), "filed": "", "ignored/in/f": "", "new/in/f": "", "edited/in/f": "new"})
    whole = WorkTree(opened())
    for top in (*tracked, "module", "nested", "ignored", "new", "..", "new/..", ".git"):
        for path in (top, f"{top}/in", f"{top}/in/f"):
            for question in ("get", "is_folder", "under"):
                near = NearTree(opened(), ["elsewhere"])
                assert getattr(near, question)(path) == getattr(whole, question)(path), (question, path)


HOME = "skills/kiln/"
EDITS = {
    "none": lambda repo: None,
    "the skill": lambda repo: repo.put({KILN: skill_md(body="Edited.")}),
    "another file": lambda repo: repo.put({HOME + "refs/a.md": "Edited."}),
    "a new file": lambda repo: repo.put({HOME + "refs/b.md": ""}),
    "an ignored file": lambda repo: repo.put({HOME + "a.log": ""}),
    "a deletion": lambda repo: (repo.root / HOME / "refs/a.md").unlink(),
    "a mode": lambda repo: (repo.root / HOME / "refs/a.md").chmod(0o755),
    "a link": lambda repo: repo.put({HOME + "refs/a.md": Symlink("../SKILL.md")}),
    "a repository": lambda repo: repo.at(HOME + "inner").git("init", "-q"),
    "many files": lambda repo: repo.put({f"{HOME}many/{number}": "" for number in range(250)}),
    "a new file that git awaits": lambda repo: (repo.put({HOME + "b.md": "b"}), repo.git("add", "-N", HOME)),
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_glance_at_a_skill_sees_what_git_sees(repo, opened, edit):
    repo.save({".gitignore": "*.log\n", KILN: skill_md(), HOME + "refs/a.md": "a"})
    EDITS[edit](repo)
    whole = WorkTree(opened())
    expected = whole.hashed(whole.under("skills/kiln"))
    for how in ({}, {"edited": [KILN]}, {"parents": ["skills"], "name": "SKILL.md"}):
        near = NearTree(opened(), ["skills/kiln", ".guard.yaml"], **how)
        assert near.hashed(near.under("skills/kiln")) == expected, how


@pytest.mark.parametrize("paths", [[], [KILN]], ids=["whole", "named"])
def test_what_git_was_set_to_do_beforehand_is_not_done_again(repo, paths):
    repo.save({KILN: skill_md()})
    commands = git_commands(repo, "check", *paths)
    assert len(commands) == len(set(commands))


@pytest.mark.parametrize("paths", [[], [KILN]])
def test_files_are_gone_once_their_folder_is_a_link_to_itself(repo, paths):
    repo.save({KILN: skill_md(body="See [the cones](notes/cones.md).\n"), "skills/kiln/notes/cones.md": ""})
    shutil.rmtree(repo.root / "skills/kiln/notes")
    repo.put({"skills/kiln/notes": Symlink("notes")})
    assert repo.rules(*paths) == ["skill-broken-link"]
