"""What is timed. Each group gets a fresh clone, and yields guard's job, the job beside it, and the goal."""

import http.client
import itertools
import json
import shutil
import subprocess
import sys
from urllib.parse import quote

from clone import Clone
from editor import Editor
from timing import ENV, Job, run

CLICK = Job("`import click`", [sys.executable, "-c", "import click"])
IMPORTS = Job("imports", [sys.executable, "-c", "import click, yaml, sqlite3, subprocess"])
HOOK = ["guard", "hook", "pre-commit"]
PUSH = ["guard", "hook", "pre-push", "origin"]
ANY_VERDICT = (0, 1)
POLICY = "skills: {policies: [{schema: schema.json}]}\n"
ADAPTER = r"""
read -r request
path=${request#*\"scratch\": \"}
path=${path%%\"*}
echo evidence > "$path"
printf '{"totalTokens": 1, "result": {"path": "%s", "evidencePresent": true, "verifyPassed": true}}' "$path"
"""
CONFIG = "exclude: [vendor/]\nrules: {skill-name-mismatch: error}\nscratch: {roots: [.superpowers]}\n"

# Python with the libraries and the git processes that a command needs, and none of guard.
FLOOR = """
import gc; gc.disable()
import os, subprocess, typing
subprocess.run(["git", "rev-parse", "HEAD"], capture_output=True)
calls = [subprocess.Popen(["git", *args.split()], stdout=subprocess.PIPE) for args in {calls}]
import {libraries}
for call in calls: call.communicate()
os._exit(0)
"""


def floor(clone, label, libraries, *calls):
    return clone.job(label, sys.executable, "-c", FLOOR.format(libraries=libraries, calls=calls))


def edit_hook(clone, label, path, **how):
    event = {"hook_event_name": "PostToolUse", "cwd": str(clone.root), "tool_input": {"file_path": str(path)}}
    return clone.job(label, "guard", "hook", "edit", stdin=clone.given(json.dumps(event)), **how)


def hooks(clone):
    clone.guard("init")
    skillsaw = clone.job("`skillsaw lint` on that file", "skillsaw", "lint", str(clone.skill), codes=ANY_VERDICT)
    clone.stage("notes.txt")
    yield clone.job("commit hook, nothing relevant", *HOOK), CLICK, 1.1
    yield edit_hook(clone, "`hook edit`, another file", clone.root / "notes.txt"), CLICK, 1.1
    clone.commit()
    yield clone.job("commit hook, one skill", *HOOK, before=clone.edit), skillsaw, 0.2
    yield floor(clone, "its floor", "hashlib, json, sqlite3, yaml", "diff-index --cached HEAD"), skillsaw, None
    yield edit_hook(clone, "`hook edit`, a skill", clone.skill, before=clone.edit), skillsaw, 0.25
    yield clone.job("`guard check FILE`", "guard", "check", str(clone.skill)), skillsaw, 0.25
    yield clone.job("the same, just edited", "guard", "check", str(clone.skill), before=clone.edit), skillsaw, None
    yield clone.job("`skills diff --staged`, one skill", "guard", "skills", "diff", "--staged"), IMPORTS, 2.5
    clone.stage("notes.txt")
    yield clone.job("the same, and another file", "guard", "skills", "diff", "--staged"), IMPORTS, None


def editor(clone):
    agnix = clone.job("`agnix` on that file", "agnix", str(clone.skill), codes=ANY_VERDICT)
    with Editor(clone.root, clone.skill) as session:
        yield Job("language server, keystroke to diagnostics", session.type), agnix, 1


def runs(clone):
    """The adapter's own time, and a share of guard's start, count against guard."""
    tasks = 40
    adapter = clone.given(ADAPTER)
    lines = [f"options: {{capTokens: 9999, maxCalls: {tasks}, maxConcurrency: 1}}", "tasks:"]
    lines += (task_yaml(number) for number in range(tasks))
    clone.commit({"work.plan.yaml": "\n".join(lines), ".gitignore": ".frugal-fable/\n"})
    command = ["guard", "plan", "run", "work.plan.yaml", "--overwrite", "--adapter", f"sh {adapter}"]
    yield clone.job("`plan run`, for each task", *command, share=tasks), clone.job("`git status`", "git", "status"), 4


def upkeep(clone, size=""):
    """Commands that have no goal of their own."""
    clone.guard("init")
    yield clone.job(f"{size}`guard doctor`", "guard", "doctor"), IMPORTS, None
    clone.edit()
    clone.commit()
    lines = clone.given(f"HEAD {clone.git('rev-parse', 'HEAD')} refs/heads/new {'0' * 40}\n")
    yield clone.job(f"{size}push of a new branch", *PUSH, stdin=lines), IMPORTS, None
    clone.commit({"old.txt": ""})
    clone.git("rm", "-q", "old.txt")
    yield clone.job(f"{size}commit hook, a file deleted", *HOOK), IMPORTS, None
    clone.commit({"README.md": "<!-- guard: catalog -->\n<!-- guard: end -->\n"})
    yield clone.job(f"{size}`skills sync`, a catalog", "guard", "skills", "sync"), IMPORTS, None
    clone.guard("skills", "lock")
    clone.git("add", "README.md", "guard.lock")
    clone.commit()
    yield clone.job(f"{size}commit hook, one skill, a lock and a catalog", *HOOK, before=clone.edit), IMPORTS, None
    clone.git("rm", "-q", "guard.lock")
    clone.commit({"README.md": "", ".guard.yaml": POLICY, "schema.json": '{"required": ["name", "description"]}'})
    yield clone.job(f"{size}commit hook, one skill, a schema", *HOOK, before=clone.edit), IMPORTS, None
    yield clone.job(f"{size}`guard check`, a schema", "guard", "check", codes=ANY_VERDICT), IMPORTS, None


def small(clone):
    root = clone.root.with_name("small")
    for skill in clone.skills[:3]:
        shutil.copytree(skill.parent, root / "skills" / skill.parent.name)
    few = committed(root)
    few.guard("init")
    few.stage("notes.txt")
    yield few.job("3 skills: commit hook, nothing relevant", *HOOK), CLICK, None
    yield few.job("3 skills: commit hook, one skill", *HOOK, before=few.edit), IMPORTS, None
    yield few.job("3 skills: `guard check`", "guard", "check", codes=ANY_VERDICT), IMPORTS, None
    yield from upkeep(few, "3 skills: ")


def committed(root):
    for command in (["init", "-q"], ["add", "-A"], ["-c", "gc.auto=0", "commit", "-qm", "all"]):
        run(root, "git", *command)
    return Clone(root, root.with_name(root.name + "-clone"))


def task_yaml(number):
    text = (
        f"  - id: t{number}\n    tier: construction\n    upperBound: 100\n"
        f"    scratch: .frugal-fable/run/t{number}.md\n    highStakes: false\n    requiresVerification: true\n"
    )
    if number % 2:
        text += f"    owns: [src/part{number}/]\n"
    return text


def whole(clone):
    agnix = clone.job("`agnix .`", "agnix", ".", codes=ANY_VERDICT)
    check, index = ["guard", "check"], ["guard", "skills", "index"]
    yield clone.job("`guard check`, first time", *check, before=clone.forget, codes=ANY_VERDICT), agnix, 0.5
    yield clone.job("`guard check`, again", *check, codes=ANY_VERDICT), agnix, 0.125
    listing = ("ls-files -sz", "diff-files -z", "ls-files -oz --exclude-standard")
    yield floor(clone, "its floor", "click, json, sqlite3", *listing), agnix, None
    yield clone.job("`guard check --only scratch`", *check, "--only", "scratch"), agnix, None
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
        plan.write_text("tasks:\n" + "".join(map(task_yaml, range(size))))
        yield clone.job(f"`plan check`, {size:,} tasks", "guard", "plan", "check", str(plan)), peer, goal


def extras(clone):
    def add_script():
        clone.stage(clone.skill.with_name("tidy.sh"))

    (clone.root / ".guard.yaml").write_text(CONFIG)
    clone.git("add", ".guard.yaml")
    clone.git("commit", "-qm", "config")
    yield clone.job("hook with a config, no skill staged", *HOOK, before=lambda: clone.stage("notes.txt")), CLICK, None
    yield clone.job("hook with a config, one edited skill", *HOOK, before=clone.edit), IMPORTS, None
    clone.reset()
    yield clone.job("`skills lock`", "guard", "skills", "lock"), IMPORTS, None
    clone.git("add", "guard.lock")
    clone.git("commit", "-qm", "lock")
    yield clone.job("hook with a lock, one edited skill", *HOOK, before=clone.edit), IMPORTS, None
    yield clone.job("hook with a lock, which it rewrites", *HOOK, before=add_script, codes=(1,)), IMPORTS, None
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
    yield Job("push, 10,000 commits", PUSH, root, stdin=lines), bare, 3
    clone.edit()
    clone.git("commit", "-qm", "edit")
    lines.write_text("HEAD {} refs/heads/main {}\n".format(*clone.git("rev-parse", "HEAD", "HEAD~").split()))
    yield Job("push, one edited skill", PUSH, clone.root, stdin=lines), IMPORTS, None


def monorepo(clone):
    root = clone.root.parent / "monorepo"
    for number in range(2000):
        folder = root / f"src/{number // 50}/{number}"
        folder.mkdir(parents=True)
        for name in range(100):
            (folder / f"module{name}.py").write_text("pass\n")
    for skill in clone.skills[:3]:
        shutil.copytree(skill.parent, root / "skills" / skill.parent.name)
    big = committed(root)
    status = big.job("`git status`", "git", "status", "--porcelain")
    yield big.job("200,000 files: hook, no skill staged", *HOOK, before=lambda: big.stage("notes.txt")), status, None
    yield big.job("200,000 files: hook, one edited skill", *HOOK, before=big.edit), status, None
    yield big.job("200,000 files: after a checkout", "guard", "hook", "post-checkout"), status, None
    yield big.job("200,000 files: `guard check FILE`", "guard", "check", str(big.skill)), status, None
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
    clone.guard("init")
    yield clone.search("ten times: search"), IMPORTS, 2
    yield clone.job("ten times: hook, one edited skill", *HOOK, before=clone.edit), IMPORTS, 2
    yield edit_hook(clone, "ten times: `hook edit`, a skill", clone.skill, before=clone.edit), IMPORTS, None
    yield clone.job("ten times: `guard check FILE`", "guard", "check", str(clone.skill)), IMPORTS, None
    yield from upkeep(clone, "ten times: ")


GROUPS = (hooks, whole, editor, plans, runs, upkeep, small, extras, runners, history, monorepo, servers, large)
