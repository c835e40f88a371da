import os

from killing import kills
from support import KILN, skill_md

from guard.drift.locking.reading import Lock


def test_killing_lock(repo):
    def reset(number):
        repo.put({KILN: skill_md(more=f"allowed-tools: Bash(fire {number})\n")})

    for _ in kills(repo, ["skills", "lock"], reset):
        assert set(Lock((repo.root / "guard.lock").read_bytes()).blocks) == {"skills/kiln"}
    repo.guard("skills", "lock")
    assert repo.rules() == []
    assert sorted(os.listdir(repo.root)) == [".git", "guard.lock", "skills"]
