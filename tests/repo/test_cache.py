import random
import shutil

import pytest
from support import KILN, skill_files, skill_md

from guard.repo.listing import FILE, Entry, Listing


@pytest.mark.parametrize("seed", range(2))
def test_cached_and_fresh_runs_agree(repo, seed):
    rng = random.Random(seed)
    names = [f"pot{number}" for number in range(8)]
    repo.save(skill_files(**dict.fromkeys(names, "Throws.")))
    cache, aside = repo.root / ".git/guard", repo.root / ".git/aside"
    for _ in range(14):
        name, other = rng.sample(names, 2)
        folder, action = repo.root / "skills" / name, rng.choice(["edit", "edit", "delete", "rename", "config"])
        if action == "edit":
            text = skill_md(rng.choice([name, other]), rng.choice(["Fine.", "a: b"]), body=f"[x](../{other}/SKILL.md)")
            repo.put({f"skills/{name}/SKILL.md": text})
        elif action == "config":
            repo.put(
                {".guard.yaml": f"exclude: [{name}]\nrules: {{skill-broken-link: {rng.choice(['off', 'error'])}}}"}
            )
        elif folder.exists():
            shutil.rmtree(folder) if action == "delete" else folder.rename(folder.with_name(f"{name}-{rng.random()}"))
        repo.git("add", "-A")
        cached = repo.findings(), repo.findings("--staged")
        cache.rename(aside)
        assert (repo.findings("--staged"), repo.findings())[::-1] == cached
        shutil.rmtree(cache)
        aside.rename(cache)
        if rng.random() < 0.5:
            repo.save()


def test_a_ruined_cache_changes_nothing(repo):
    repo.save({**skill_files(a="A.", b="B.", c="C.", d="D."), KILN: "broken"})
    before = repo.findings()
    (repo.root / ".git/guard/skill-cache.db").write_bytes(b"rubbish" * 1000)
    assert repo.findings() == repo.findings() == before


def test_a_library_that_is_shared_between_processes_is_checked_whole(repo):
    repo.save(skill_files(**{f"pot{number}": "a: b" if number % 100 == 1 else "Throws." for number in range(700)}))
    assert repo.rules() == ["skill-unquoted-colon"] * 7


def test_a_listing_agrees_with_a_dict():
    rng = random.Random(0)
    model, listing = {}, Listing(b"", 40)
    for _ in range(12):
        paths = ["/".join(rng.choices(["a", "a.b", "a0", "B", "é", "\udcff", "x\ty"], k=4)) for _ in range(300)]
        changes = {
            path: Entry(FILE, rng.choice(["", "1" * 40]), path) if rng.random() < 0.7 else None for path in paths
        }
        listing = listing.patched(changes)
        model = {path: entry for path, entry in (model | changes).items() if entry}
        assert [listing.get(path) for path in paths] == [model.get(path) for path in paths]
        for folder in ("a", "a/é", "a.b/a0/B", "c"):
            below = {entry for path, entry in model.items() if path.startswith(folder + "/")}
            assert (set(listing.below(folder)), listing.has_folder(folder)) == (below, bool(below))
        assert set(listing.containing("/b\0")) == {entry for path, entry in model.items() if path.endswith("/B")}
