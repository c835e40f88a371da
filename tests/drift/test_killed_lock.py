import os

from killing import kills
from support import KILN, skill_md

from guard.drift import lock


def test_killing_lock(repo):
    def reset(number):
        repo.put({KILN: skill_md(description=f"Round {number}.")})

    for _ in kills(repo, ["skills", "lock"], reset):
        assert set(lock.parse((repo.root / "guard.lock").read_bytes())) == {"skills/kiln"}
    repo.guard("skills", "lock")
    assert repo.rules() == [] and sorted(os.listdir(repo.root)) == [".git", "guard.lock", "skills"]
