import sys

from support import KILN, skill_md


def test_a_hook_that_has_nothing_to_parse_loads_little(repo):
    repo.save({KILN: skill_md(), ".guard.yaml": "exclude: [vendor/]\n", "Taskfile.yml": ""})
    repo.guard("hook", "pre-commit")

    def loaded():
        lines = repo.call(sys.executable, "-X", "importtime", "-m", "guard", "hook", "pre-commit").err.splitlines()
        return {line.rpartition("|")[2].strip() for line in lines}

    never = {"click", "git", "pathspec", "dataclasses", "inspect", "asyncio", "tempfile", "multiprocessing", "mcp"}
    repo.add({"notes.txt": "x", "Taskfile.yml": "tasks: {}\n"})
    assert not loaded() & (never | {"yaml", "hashlib", "pyromark", "guard.skills.check_skills"})
    repo.add({KILN: skill_md(description="Changed.")})
    assert loaded() & (never | {"yaml"}) == {"yaml"}
    repo.git("rm", "-q", ".guard.yaml")
    repo.save()
    repo.add({"notes.txt": "y"})
    assert not loaded() & {"sqlite3", "json"}
