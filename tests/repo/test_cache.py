import os
import random
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest
from support import KILN, PROJECT, skill_files, skill_md

from guard.core.parallel import in_shares

CACHE = ".git/guard/skill-cache.db"


def edit_at_random(repo, rng, names):
    name, other = rng.sample(names, 2)
    folder = repo.root / "skills" / name
    action = rng.choice(["edit", "edit", "delete", "rename", "config"])
    if action == "edit":
        text = skill_md(rng.choice([name, other]), rng.choice(["Fine.", "a: b"]), body=f"[x](../{other}/SKILL.md)")
        repo.put({f"skills/{name}/SKILL.md": text})
    elif action == "config":
        level = rng.choice(["off", "error"])
        repo.put({".guard.yaml": f"exclude: [{name}]\nrules: {{skill-broken-link: {level}}}"})
    elif action == "delete":
        shutil.rmtree(folder, ignore_errors=True)
    elif folder.exists():
        folder.rename(folder.with_name(f"{name}-{rng.random()}"))


@pytest.mark.parametrize("seed", range(2))
def test_cached_and_fresh_runs_agree(repo, seed):
    rng = random.Random(seed)
    names = [f"pot{number}" for number in range(8)]
    repo.save(skill_files(**{name: f"Throws {name}." for name in names}))
    cache = repo.root / ".git/guard"
    aside = repo.root / ".git/aside"
    for _ in range(10):
        edit_at_random(repo, rng, names)
        repo.git("add", "-A")
        whole, staged = repo.findings(), repo.findings("--staged")
        cache.rename(aside)
        assert repo.findings("--staged") == staged
        assert repo.findings() == whole
        shutil.rmtree(cache)
        aside.rename(cache)
        if rng.random() < 0.5:
            repo.save()


def test_a_file_that_goes_is_missed_although_the_skill_is_cached(repo):
    others = {"skills/kiln/refs/a.md": "", "skills/kiln/refs/b.md": ""}
    repo.save({KILN: skill_md(body="Read `refs/gone.md`. Then read `refs/a.md`."), **others})
    assert repo.rules() == ["skill-missing-file"]
    repo.git("rm", "-q", "skills/kiln/refs/a.md")
    assert repo.rules() == ["skill-missing-file"] * 2


def plant(repo):
    """Rewords the cached messages, so that a report shows whether it came from the cache."""
    with closing(sqlite3.connect(repo.root / CACHE)) as db, db:
        for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            db.execute(f"UPDATE {table} SET value = replace(value, 'no frontmatter', 'PLANTED')")


def test_a_second_run_takes_its_facts_from_the_cache(repo):
    repo.save({KILN: "broken"})
    assert "no frontmatter" in repo.guard("check", code=1).out
    plant(repo)
    assert "PLANTED" in repo.guard("check", code=1).out


@pytest.mark.parametrize("changed", ["guard/a_new_folder/deep/rule.py", "pathspec/__init__.py"], ids=["ours", "parser"])
def test_new_code_does_not_trust_what_older_code_cached(repo, changed):
    site = repo.at("../site")
    shutil.copytree(PROJECT / "guard", site.root / "guard")
    repo.env["PYTHONPATH"] = str(site.root)
    repo.save({KILN: "broken"})
    repo.guard("check", code=1)
    plant(repo)
    assert "PLANTED" in repo.guard("check", code=1).out
    site.put({changed: ""})
    assert "no frontmatter" in repo.guard("check", code=1).out


@pytest.mark.parametrize("file", [CACHE, ".git/guard/searches-1"], ids=["facts", "searches"])
def test_a_ruined_cache_changes_nothing_and_is_replaced(repo, file):
    repo.save({**skill_files(a="A.", b="B."), KILN: "broken"})
    before = repo.findings(KILN)
    (repo.root / file).write_bytes(b"rubbish" * 1000)
    assert repo.findings(KILN) == repo.findings(KILN) == before != []
    assert not (repo.root / file).read_bytes().startswith(b"rubbish")


def test_a_library_that_is_shared_between_processes_is_checked_whole(repo):
    descriptions = {f"pot{number}": f"Throws {number}." for number in range(700)}
    descriptions |= {f"pot{number}": f"Mode: {number}" for number in range(0, 700, 101)}
    repo.save(skill_files(**descriptions))
    assert repo.rules() == ["skill-unquoted-colon"] * 7


@pytest.fixture
def two_cores(monkeypatch):
    if sys.platform != "linux":
        pytest.skip("work is shared only on Linux")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1})


def test_each_process_does_its_own_share(two_cores):
    done = in_shares(lambda share: [(item, os.getpid()) for item in share], range(600))
    assert sorted(item for item, _ in done) == list(range(600))
    assert len({process for _, process in done}) == 2


def test_a_share_is_not_shared_again(two_cores):
    def inner(share):
        return [os.getpid()]

    assert len(set(in_shares(lambda share: in_shares(inner, share), range(600)))) == 2
    assert len(set(in_shares(inner, range(600)))) == 2


def test_the_share_of_a_process_that_dies_is_done_again(two_cores):
    parent = os.getpid()

    def work(share):
        if os.getpid() != parent:
            os._exit(1)
        return list(share)

    assert sorted(in_shares(work, range(600))) == list(range(600))
