"""Being killed, racing, and a machine in trouble."""

import os
import random
import resource
import shutil
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import pytest
from support import KILN, NOTES, PLAN, job, plan_yaml, skill_files, skill_md

from guard.config import reader
from guard.errors import GuardError
from guard.findings import Edit, edited
from guard.plans.check import check_plans
from guard.plans.reader import read_plan
from guard.skills import lock
from guard.skills.examine import examine
from guard.skills.index.lifecycle import with_status
from guard.source import Source

KILLS = 50  # for each of four commands
POTS = [f"pot{number}" for number in range(12)]
# Runs guard, and kills it at its nth call of a built-in that reads or writes, so that every kill lands mid-work.
KILLER = """
import os, sys
from guard.__main__ import main
calls, last = 0, int(sys.argv[1])
steps = {"execute", "write", "flush", "fsync", "chmod", "replace", "rename", "unlink", "__exit__", "close"}
def count(frame, event, function):
    global calls
    if event in ("c_call", "c_return") and function.__name__ in steps and "guard" in frame.f_globals["__name__"]:
        if not isinstance(function.__self__, (str, bytes)):
            calls += 1
            if calls == last:
                os.kill(os.getpid(), 9)
sys.setprofile(count)
main(sys.argv[2:])
print(calls)
"""


def kills(repo, command, reset):
    """Yields after each kill. `reset(number)` first gives the command work to do."""
    rng = random.Random(0)
    for number in (-2, -1):
        reset(number)
        points = int(repo.call(sys.executable, "-c", KILLER, "0", *command).out.split()[-1])
    for number in range(KILLS):
        reset(number)
        repo.call(sys.executable, "-c", KILLER, str(rng.randint(1, points * 9 // 10)), *command, code=-signal.SIGKILL)
        yield number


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


def test_killing_lock(repo):
    def reset(number):
        repo.put({KILN: skill_md(description=f"Round {number}.")})

    for _ in kills(repo, ["skills", "lock"], reset):
        assert set(lock.parse((repo.root / "guard.lock").read_bytes())) == {"skills/kiln"}
    repo.guard("skills", "lock")
    assert repo.rules() == [] and sorted(os.listdir(repo.root)) == [".git", "guard.lock", "skills"]


def test_killing_fix(repo):
    broken = skill_files(**dict.fromkeys(POTS[:4], "a: b"))
    fixed = skill_files(**dict.fromkeys(POTS[:4], '"a: b"'))
    for _ in kills(repo, ["check", "--fix"], lambda _: repo.put(broken)):
        assert all(repo.read(path) in (broken[path], fixed[path]) for path in broken)
    repo.guard("check", "--fix")
    assert {str(path.relative_to(repo.root)): path.read_text() for path in repo.root.glob("skills/*/*")} == fixed


def test_killing_install(repo):
    hook, script = repo.root / ".git/hooks/pre-commit", "#!/bin/sh\necho earlier\n"

    def reset(_):
        shutil.rmtree(hook.parent, ignore_errors=True)
        repo.put({hook: script})
        hook.chmod(0o755)

    for _ in kills(repo, ["install"], reset):
        assert repo.call(".git/hooks/pre-commit").out == "earlier\n"
        repo.guard("install")
        assert repo.call(".git/hooks/pre-commit").out == "earlier\n"
        assert not list(hook.parent.glob("*.guard-tmp"))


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
    repo.lock()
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
    repo.save({KILN: skill_md()})
    if indexed:
        repo.guard("skills", "index")
    repo.add({"skills/wheel/SKILL.md": skill_md("wheel")})
    repo.call("chmod", "-R", "a-w", ".git")
    try:
        repo.call(*as_user, "guard", "check")
        assert "kiln" in repo.call(*as_user, "guard", "skills", "search", "firing").out
        assert repo.call(*as_user, "guard", "skills", "fetch", "kiln").out == skill_md()
        assert "index was not updated" in repo.call(*as_user, "guard", "hook", "pre-commit").err
        assert "cannot write the index" in repo.call(*as_user, "guard", "skills", "index", code=3).err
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


PIECES = [
    *(bytes([byte]) for byte in b"\n\r\t\0 :#-[]{},&*!|>'\"%@`\\?\xff\xc3"),
    *(
        b": ",
        b" #",
        b"\n  ",
        b"\n---\n",
        b"<<: ",
        b"&a ",
        b"*a",
        b"!!int ",
        b"!!map ",
        b"1e999",
        b"0x",
        b"[x](",
        b"\\u",
    ),
    *(char.encode() for char in "\ufeff\u2028\x85\xa0é😀"),
]


def mutations(sample, count=1500):
    rng = random.Random(0)
    for _ in range(count):
        data = bytearray(sample.encode())
        for _ in range(rng.randint(1, 5)):
            at = rng.randrange(len(data))
            data[at : at + rng.choice([0, 0, 1, 8])] = rng.choice(PIECES)
        yield bytes(data)


def test_generated_skills_never_crash_the_reader_and_a_fix_adds_no_fault():
    sample = skill_md(more="metadata:\n  a: b\nallowed-tools: [Read]\n", body="[a](b.md) é ![c][d]\n\n[d]: e\n")
    for data in mutations(sample, 4000):
        raised = examine(data).raised
        assert all(line >= 1 and column >= 1 for _, _, _, line, column, *_ in raised), data
        if edits := [Edit(*edit) for *_, edits, _ in raised for edit in edits]:
            after = examine(edited(Source(data.decode()), edits).encode()).raised
            assert {each[0] for each in after} <= {each[0] for each in raised} | {"skill-name-format"}, data
        for status in ("archived", None):
            assert with_status(data, status) != b""


def test_generated_plans_never_crash_the_reader():
    sample = plan_yaml(job("a", owns=["a/*"]), job("b", dependsOn=["a"]), options={"capTokens": 9, "maxCalls": 1})
    for data in mutations(sample):
        assert all(problem.line >= 1 for _, problem in check_plans([read_plan(PLAN, data)])), data


@pytest.mark.parametrize(
    ("read", "sample"),
    [
        (
            lambda data: reader.read(data, "config"),
            "exclude: ['a/[b]*']\nrules: {a: off}\nskills: {mirrors: [[a, b]]}\n",
        ),
        (lock.parse, 'version: 1\n\n"a":\n  name: "a"\n  content: 1\n  description: 2\n  files: 3\n\n# end\n'),
    ],
    ids=["config", "lock"],
)
def test_generated_configs_and_locks_are_read_or_refused(read, sample):
    accepted = 0
    for data in mutations(sample):
        with suppress(GuardError):
            accepted += read(data) is not None
    assert 0 < accepted < 1500
