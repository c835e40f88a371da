"""Being killed, racing, and a machine in trouble."""

import os
import resource
import shutil
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from killing import kills
from support import KILN, NOTES, PLAN, skill_files, skill_md

POTS = [f"pot{number}" for number in range(12)]


def test_killing_index(repo):
    repo.put(skill_files(**dict.fromkeys(POTS, "Throws.")))

    def reset(number):
        repo.put(skill_files(**dict.fromkeys(POTS, f"Throws round{number}.")))
        if number % 5 == 4:
            (repo.root / ".git/guard/index.db").unlink(missing_ok=True)

    for number in kills(repo, ["skills", "index"], reset):
        out = repo.guard("skills", "shell", stdin=f"index\nsearch round{number} --top 99\nuse pot1\nstats\n")
        assert out.out.count(f"Throws round{number}.") == len(POTS) and f" {number + 1} USED" in out.out
        assert "rebuilding" not in out.err


def test_killing_fix(repo):
    broken = skill_files(**dict.fromkeys(POTS[:4], "a: b"))
    fixed = skill_files(**dict.fromkeys(POTS[:4], '"a: b"'))
    for _ in kills(repo, ["check", "--fix"], lambda _: repo.put(broken)):
        assert all(repo.read(path) in (broken[path], fixed[path]) for path in broken)
    repo.guard("check", "--fix")
    assert {str(path.relative_to(repo.root)): path.read_text() for path in repo.root.glob("skills/*/*")} == fixed


def test_sixteen_processes_at_once(repo):
    repo.save(skill_files(**dict.fromkeys(POTS, "Throws.")))
    for number in range(16):
        repo.git("worktree", "add", "-q", f"../tree{number}")
    repo.guard("install")

    def work(number):
        own, said = repo.at(f"../tree{number}"), ""
        for step in range(2):
            own.add({KILN: skill_md(description=f"Fires {number} {step}.")})
            said += own.call("git", "commit", "-qm", "edit").err
            for place, command in (
                (repo, "search throws --top 1"),
                (repo, "index"),
                (own, "fetch kiln"),
                (repo, "fetch pot1"),
            ):
                said += place.guard("skills", *command.split()).err
        return said

    with ThreadPoolExecutor(16) as pool:
        said = "".join(pool.map(work, range(16)))
    assert "locked" not in said and "cannot" not in said and "not updated" not in said
    assert repo.json("skills", "stats")["events"] == {"SUGGESTED": 32, "FETCHED": 64, "USED": 0}


def no_room():
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


def test_a_full_disk(repo):
    repo.add({KILN: skill_md()})
    repo.lock("--pin", ".")
    before = repo.read("guard.lock")
    repo.put({KILN: skill_md(description="a: b")})
    for command in (["skills", "lock"], ["check", "--fix"], ["skills", "index"], ["install"]):
        assert "guard: " in repo.guard(*command, code=3, preexec_fn=no_room).err
    assert (repo.read("guard.lock"), repo.read(KILN)) == (before, skill_md(description="a: b"))
    assert "index was not updated" in repo.guard("hook", "pre-commit", preexec_fn=no_room).err
    repo.guard("check", code=1, preexec_fn=no_room)
    with open("/dev/full", "w") as full:
        assert "No space left" in repo.guard("check", "--staged", code=3, stdout=full).err


@pytest.fixture
def as_user(tool):
    """Root reads and writes anywhere, unless it gives up that right."""
    return [str(tool("setpriv")), "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []


@pytest.mark.parametrize("indexed", [False, True])
def test_a_read_only_git_directory(repo, as_user, indexed):
    repo.env["TMPDIR"] = str(repo.root.parent)
    repo.save({KILN: skill_md()})
    if indexed:
        repo.guard("skills", "index")
    repo.add({"skills/wheel/SKILL.md": skill_md("wheel")})
    repo.call("chmod", "-R", "a-w", ".git")
    try:
        repo.call(*as_user, "guard", "check")
        assert "kiln" in repo.call(*as_user, "guard", "skills", "search", "firing").out
        assert repo.call(*as_user, "guard", "skills", "fetch", "kiln").out == skill_md()
        assert "stands in" in repo.call(*as_user, "guard", "hook", "pre-commit").err
    finally:
        repo.call("chmod", "-R", "u+w", ".git")


@pytest.mark.parametrize(
    "ruin",
    [
        lambda data: b"rubbish",
        lambda data: data[:5000],
        lambda data: data.replace(b"CREATE TABLE skills", b"CREATE \xffABLE skills"),
        lambda data: data[:4096].ljust(len(data), b"x"),
    ],
)
def test_a_ruined_index_is_rebuilt_and_blocks_no_commit(repo, ruin):
    repo.save(skill_files(wheel="Throws."))
    repo.guard("init")
    index = repo.root / ".git/guard/index.db"
    index.write_bytes(ruin(index.read_bytes()))
    repo.add({KILN: skill_md()})
    repo.git("commit", "-qm", "good")
    assert repo.json("skills", "status")["drift"] == [] and repo.search("throws") == ["wheel"]


@pytest.mark.parametrize("paths", [[], ["skills"]])
def test_a_folder_that_can_be_listed_and_not_entered_fails_a_check(repo, as_user, paths):
    repo.save({KILN: skill_md()})
    repo.put({KILN: "broken"})
    (repo.root / KILN).parent.chmod(0o444)
    try:
        assert "Permission denied" in repo.call(*as_user, "guard", "check", *paths, code=3).err
    finally:
        (repo.root / KILN).parent.chmod(0o755)


def test_an_unreadable_file_fails_a_check_but_does_not_stop_the_index(repo, as_user):
    repo.put({**skill_files(wheel="Throws."), KILN: skill_md(), "skills/wheel/notes.txt": ""})
    repo.call("chmod", "0", KILN, "skills/wheel/notes.txt")
    assert "Permission denied" in repo.call(*as_user, "guard", "check", code=3).err
    assert "Permission denied" in repo.call(*as_user, "guard", "skills", "index").err
    assert repo.search("throws") == ["wheel"]


def test_closed_streams(repo):
    repo.add({NOTES: "private"})
    repo.call("sh", "-c", "guard check <&- >&- 2>&-", code=1)


def test_trouble_with_git_is_never_a_pass(repo):
    repo.add({KILN: skill_md()})
    oid = repo.git("rev-parse", f":{KILN}")
    (repo.root / ".git/objects" / oid[:2] / oid[2:]).unlink()
    assert "cannot read object" in repo.guard("check", "--staged", code=3).err
    repo.put({".git/index": "rubbish"})
    assert "git" in repo.guard("check", code=3).err
    repo.env["PATH"] = os.path.dirname(sys.executable)
    for command in (["check"], ["hook", "pre-commit"], ["install"], ["scratch", "audit"]):
        assert "git is not on PATH" in repo.guard(*command, code=3).err
    repo.guard("hook", "post-checkout")


def test_a_closed_pipe_keeps_the_verdict(repo):
    repo.add({NOTES: "private"})
    reader_end, writer_end = os.pipe()
    os.close(reader_end)
    assert repo.guard("check", code=1, stdout=writer_end).err == ""


def test_ctrl_c(repo):
    fifo = repo.root / "slow.yaml"
    os.mkfifo(fifo)
    as_on_a_terminal = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job inherits "ignore"
    process = repo.start("guard", "check", "--config", "slow.yaml", preexec_fn=as_on_a_terminal)
    with open(fifo, "w"):  # returns once guard is reading
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=30)[1].strip() == b"guard: interrupted"
    assert process.returncode == 130


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(50))
MERGES = "a0: &a0 {x: y}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(50))
LIMITS = {
    "64 MiB": {PLAN: lambda: f"x-long: &long {'x' * (1 << 20)}\nx-all: [{'*long, ' * 9000}]\n"},
    "4 MiB": {KILN: lambda: skill_md(body="x" * (300 << 20))},
    "256 KiB": {KILN: lambda: skill_md(more="a: b\n" * 60_000)},
    "16 MiB": {PLAN: lambda: "#" * (17 << 20)},
    "100 levels": {KILN: lambda: skill_md(more="a: " + "[" * 200_000 + "\n"), PLAN: lambda: "- " * 4_000_000},
    "1,000,000 nodes": {KILN: lambda: skill_md(more=BOMB), PLAN: lambda: MERGES},
}


@pytest.mark.parametrize("limit", LIMITS)
def test_each_limit_is_named_under_a_memory_and_time_cap(repo, limit):
    def capped():
        resource.setrlimit(resource.RLIMIT_DATA, (200 << 20, 200 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    repo.add({path: make() for path, make in LIMITS[limit].items()})
    for view in ([], ["--staged"]):
        found = repo.json("check", *view, code=1, preexec_fn=capped)["findings"]
        assert [limit in each["message"] for each in found] == [True] * len(LIMITS[limit])
    shutil.rmtree(repo.root)
