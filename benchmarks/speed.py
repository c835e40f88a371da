"""Times guard beside its peers: python benchmarks/speed.py LIBRARY [--large TEN_TIMES_THE_LIBRARY]

A library is a git repository with skills in skills/*/SKILL.md. It is cloned, and never changed.
agnix, skillsaw and check-jsonschema must be on PATH; so must pre-commit and prek for the group `runners`.
"""

import argparse
import http.client
import itertools
import json
import multiprocessing
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import quote

from timing import ENV, Job, compare, run

CLICK = Job("`import click`", [sys.executable, "-c", "import click"])
IMPORTS = Job("imports", [sys.executable, "-c", "import click, yaml, sqlite3, subprocess"])
HOOK = ["guard", "hook", "pre-commit"]
ANY_VERDICT = (0, 1)
PROMPTS = (
    "merge two pdf files and extract their tables",
    "Our deploys keep failing at the database migration step, so help me plan a safe rollback for next week",
    "write unit tests for a react component",
)
CONFIG = "exclude: [vendor/]\nrules: {skill-name-mismatch: error}\nscratch: {roots: [.superpowers]}\n"


class Clone:
    def __init__(self, library, folder, prompts=PROMPTS):
        self.root, self.prompts = folder, prompts
        run(folder.parent, "git", "clone", "-q", "-c", "gc.auto=0", str(library), str(folder))
        self.skills = sorted(folder.glob("skills/*/SKILL.md"))
        self.skill = self.skills[len(self.skills) // 2]
        self.edits = itertools.count()
        os.sync()
        time.sleep(2.1)  # git and guard both read a file again while it is as new as their own record of it
        self.git("update-index", "--refresh", "--force-write-index")

    def git(self, *args):
        return run(self.root, "git", *args)

    def stage(self, *paths):
        for path in paths:
            with open(self.root / path, "a") as file:
                file.write(f"\nEdit {next(self.edits)}.\n")
        self.git("add", "--", *map(str, paths))

    def edit(self):
        self.stage(self.skill)

    def forget(self):
        shutil.rmtree(self.root / ".git/guard", ignore_errors=True)

    def reset(self):
        self.git("reset", "-q", "--hard", "origin/HEAD")

    def job(self, label, *command, before=None, codes=(0,)):
        return Job(label, list(command), self.root, before, codes=codes)

    def search(self, label):
        job, prompts = self.job(label, "guard", "skills", "search", ""), itertools.cycle(self.prompts)
        job.before = lambda: job.command.__setitem__(-1, next(prompts))
        return job


def hooks(clone):
    skillsaw = clone.job("`skillsaw lint` on that file", "skillsaw", "lint", str(clone.skill), codes=ANY_VERDICT)
    clone.stage("notes.txt")
    yield clone.job("hook, no skill or plan staged", *HOOK), CLICK, 1.25
    yield clone.job("hook, one edited skill, reindex included", *HOOK, before=clone.edit), skillsaw, 0.2
    agnix = clone.job("`agnix` on that file", "agnix", str(clone.skill), codes=ANY_VERDICT)
    yield clone.job("`guard check` on one file", "guard", "check", str(clone.skill)), skillsaw, None
    yield clone.job("`guard check` on one file", "guard", "check", str(clone.skill)), agnix, None


def whole(clone):
    agnix = clone.job("`agnix .`", "agnix", ".", codes=ANY_VERDICT)
    check, index = ["guard", "check"], ["guard", "skills", "index"]
    yield clone.job("`guard check`, first time", *check, before=clone.forget, codes=ANY_VERDICT), agnix, 0.5
    yield clone.job("`guard check`, again", *check, codes=ANY_VERDICT), agnix, 0.2
    yield clone.job("`skills index`, first time", *index, before=clone.forget), agnix, 0.8
    yield clone.job("`skills index`, nothing changed", *index), IMPORTS, 2
    yield clone.search("`skills search`"), IMPORTS, 1.25
    yield clone.job("`skills fetch`", "guard", "skills", "fetch", str(clone.skill)), IMPORTS, None
    yield clone.job("`skills status`", "guard", "skills", "status"), IMPORTS, None


def plans(clone):
    schema, plan = clone.root.parent / "schema.json", clone.root.parent / "work.plan.yaml"
    schema.write_text(run(clone.root, "guard", "plan", "schema"))
    peer = clone.job("check-jsonschema", "check-jsonschema", "--schemafile", str(schema), str(plan))
    for size, goal in ((10, 0.33), (1000, 0.2), (10_000, None)):
        tasks = (
            f"  - id: t{n}\n    tier: construction\n    upperBound: 100\n    scratch: .frugal-fable/run/t{n}.md\n"
            f"    highStakes: false\n    requiresVerification: true\n" + f"    owns: [src/part{n}/]\n" * (n % 2)
            for n in range(size)
        )
        plan.write_text("tasks:\n" + "".join(tasks))
        yield clone.job(f"`plan check`, {size:,} tasks", "guard", "plan", "check", str(plan)), peer, goal


def extras(clone):
    def relock():
        clone.edit()
        run(clone.root, "guard", "skills", "lock")
        clone.git("add", "guard.lock")

    (clone.root / ".guard.yaml").write_text(CONFIG)
    clone.git("add", ".guard.yaml")
    clone.git("commit", "-qm", "config")
    yield clone.job("hook with a config, no skill staged", *HOOK, before=lambda: clone.stage("notes.txt")), CLICK, None
    yield clone.job("hook with a config, one edited skill", *HOOK, before=clone.edit), IMPORTS, None
    clone.reset()
    yield clone.job("`skills lock`", "guard", "skills", "lock"), IMPORTS, None
    clone.git("add", "guard.lock")
    clone.git("commit", "-qm", "lock")
    yield clone.job("hook with a lock, which it rewrites", *HOOK, before=clone.edit, codes=(1,)), IMPORTS, None
    yield clone.job("hook with a lock that is up to date", *HOOK, before=relock), IMPORTS, None
    clone.reset()
    many = clone.job("hook, 2,000 edited skills", *HOOK, before=lambda: clone.stage(*clone.skills[:2000]))
    many.codes = ANY_VERDICT
    yield many, clone.job("`agnix .`", "agnix", ".", codes=ANY_VERDICT), None


def runners(clone):
    hook = "{id: guard, name: guard, entry: %s, language: system, always_run: true, pass_filenames: false}"
    for name, entry in (("guard.yaml", "guard hook runner"), ("empty.yaml", "'true'")):
        (clone.root / name).write_text(f"repos: [{{repo: local, hooks: [{hook % entry}]}}]\n")
        clone.git("add", name)
    for runner in ("pre-commit", "prek"):
        command = ["env", "GIT_INDEX_FILE=.git/index", runner, "run", "-c"]
        ours = clone.job(f"under {runner}, one edited skill", *command, "guard.yaml", before=clone.edit)
        yield ours, clone.job(f"{runner} running `true`", *command, "empty.yaml"), None


def history(clone):
    stream = "".join(
        f"commit refs/heads/long\ncommitter a <a@example.com> {1_700_000_000 + n} +0000\ndata 1\nc\n"
        f"M 644 inline src/{n % 100}/{n % 7}.txt\ndata {len(str(n))}\n{n}\n"
        for n in range(10_001)
    )
    root = clone.root.parent / "history"
    run(root.parent, "git", "init", "-q", "-b", "long", root.name)
    run(root, "git", "fast-import", "--quiet", stdin=stream.encode())
    base, tip = run(root, "git", "rev-parse", "long~10000", "long").split()
    pipeline = f"git rev-list {tip} --not {base} | git diff-tree --stdin -r -c --root --no-renames -z --diff-filter=d"
    bare = Job("`git rev-list` into `diff-tree`", ["sh", "-c", pipeline], root)
    yield Job("`--range`, 10,000 commits", ["guard", "check", "--range", f"{base}..{tip}"], root), bare, 3
    lines = root.parent / "push.txt"
    lines.write_text(f"refs/heads/long {tip} refs/heads/long {base}\n")
    yield Job("push, 10,000 commits", ["guard", "hook", "pre-push", "origin"], root, stdin=lines), bare, 3
    clone.edit()
    clone.git("commit", "-qm", "edit")
    lines.write_text("HEAD {} refs/heads/main {}\n".format(*clone.git("rev-parse", "HEAD", "HEAD~").split()))
    yield Job("push, one edited skill", ["guard", "hook", "pre-push", "origin"], clone.root, stdin=lines), IMPORTS, None


def monorepo(clone):
    root = clone.root.parent / "monorepo"
    for number in range(2000):
        (folder := root / f"src/{number // 50}/{number}").mkdir(parents=True)
        for name in range(100):
            (folder / f"module{name}.py").write_text("pass\n")
    for skill in clone.skills[:3]:
        shutil.copytree(skill.parent, root / "skills" / skill.parent.name)
    for command in (["init", "-q"], ["add", "-A"], ["-c", "gc.auto=0", "commit", "-qm", "all"]):
        run(root, "git", *command)
    big = Clone(root, root.with_name("monorepo-clone"))
    status = big.job("`git status`", "git", "status", "--porcelain")
    yield big.job("200,000 files: hook, no skill staged", *HOOK, before=lambda: big.stage("notes.txt")), status, None
    yield big.job("200,000 files: hook, one edited skill", *HOOK, before=big.edit), status, None
    yield big.job("200,000 files: after a checkout", "guard", "hook", "post-checkout"), status, None
    yield big.job("200,000 files: `guard check`", "guard", "check", codes=ANY_VERDICT), status, None


def servers(clone):
    from anyio.from_thread import start_blocking_portal
    from mcp import Client, StdioServerParameters

    prompts, cli = itertools.cycle(clone.prompts), clone.search("`skills search`")
    command = ["guard", "skills", "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=clone.root, env=ENV, stderr=subprocess.PIPE, text=True) as server:
        port = next(line for line in server.stderr if "serving" in line).rpartition(":")[2]
        connection = http.client.HTTPConnection("127.0.0.1", int(port))

        def over_http():
            connection.request("GET", f"/search?q={quote(next(prompts))}")
            assert connection.getresponse().read().startswith(b"[{")

        yield Job("search over HTTP", over_http), cli, None
        server.terminate()

    parameters = StdioServerParameters(command="guard", args=["skills", "mcp"], cwd=clone.root, env=ENV)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(parameters)) as client:
        yield (
            Job("search over MCP", lambda: portal.call(client.call_tool, "skill_search", {"query": next(prompts)})),
            cli,
            None,
        )


def large(clone):
    check, index = ["guard", "check"], ["guard", "skills", "index"]
    yield (
        clone.job("ten times: `guard check`, first time", *check, before=clone.forget, codes=ANY_VERDICT),
        IMPORTS,
        None,
    )
    yield clone.job("ten times: `skills index`, first time", *index, before=clone.forget), IMPORTS, None
    yield clone.search("ten times: search"), IMPORTS, 2
    yield clone.job("ten times: hook, one edited skill", *HOOK, before=clone.edit), IMPORTS, 4


def measure(group, library, rounds, prompts):
    with tempfile.TemporaryDirectory() as folder:
        for ours, theirs, goal in group(Clone(library, Path(folder, "library"), prompts)):
            compare(ours, theirs, goal, rounds if goal else max(3, rounds // 5))


def main():
    groups = {
        group.__name__: group for group in (hooks, whole, plans, extras, runners, history, monorepo, servers, large)
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library", type=os.path.abspath)
    parser.add_argument("--large", type=os.path.abspath)
    parser.add_argument("--only", nargs="+", choices=groups, default=list(groups))
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--queries", type=Path, help="search for a sample of these, in the form of ranking.py")
    args = parser.parse_args()
    prompts = PROMPTS
    if args.queries:
        prompts = [json.loads(line)["query"] for line in args.queries.read_text(encoding="utf-8").splitlines()]
        random.Random(0).shuffle(prompts)
    print("| work | ms | beside | ms | ratio | goal | peak MB |\n|---|---|---|---|---|---|---|", flush=True)
    for name in args.only:
        if library := args.large if name == "large" else args.library:
            # A process reports its parent's memory as its own peak, so no group may leave this one larger.
            process = multiprocessing.Process(target=measure, args=(groups[name], library, args.rounds, prompts))
            process.start()
            process.join()
            if process.exitcode:
                sys.exit(process.exitcode)


if __name__ == "__main__":
    main()
