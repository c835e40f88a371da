"""Throw-away repositories, driven through real git and the installed command."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

PROJECT = Path(__file__).parent.parent
NOTES = ".frugal-fable/audit/notes.md"
KILN = "skills/kiln/SKILL.md"
PLAN = "firing.plan.yaml"
BUDGET = {"capTokens": 1000, "maxCalls": 20, "maxConcurrency": 2}


class Symlink(NamedTuple):
    to: str


def skill_md(name="kiln", description="Schedules a kiln firing.", more="", body="Warm it slowly.\n"):
    return "\n".join(["---", f"name: {name}", f"description: {description}", more + "---", body])


def skill_files(**descriptions):
    return {f"skills/{name}/SKILL.md": skill_md(name, text) for name, text in descriptions.items()}


def job(name="glaze", **changes):
    """A valid task as plain data. A field that is set to `...` is left out."""
    base = {"id": name, "tier": "construction", "upperBound": 100, "scratch": f".frugal-fable/firing/{name}.md"}
    fields = base | {"highStakes": False, "requiresVerification": False} | changes
    return {key: value for key, value in fields.items() if value is not ...}


def plan_yaml(*jobs, options=None):
    """One field a line, from line 2. Text is written raw, so that a test can spell YAML as it likes."""
    lines = ["tasks:"]
    for each in jobs or [job()]:
        for number, (key, value) in enumerate(each.items()):
            lines.append(f"  {' ' if number else '-'} {key}: {value if isinstance(value, str) else json.dumps(value)}")
    return "\n".join([*lines, *[f"options: {json.dumps(options)}"] * bool(options), ""])


def clean_env(home):
    inherited = ("GIT_", "PRE_COMMIT", "PREK", "XDG_", "NO_COLOR", "GUARD_DEBUG")
    env = {name: value for name, value in os.environ.items() if not name.startswith(inherited)}
    env["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), env["PATH"]])
    env |= {
        f"GIT_{role}_{part}": "tester@example.com" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")
    }
    return env | {"HOME": str(home), "GIT_CONFIG_NOSYSTEM": "1", "GIT_EDITOR": "true", "GIT_MERGE_AUTOEDIT": "no"}


class Output(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def all(self):
        return self.out + self.err


class Sandbox:
    def __init__(self, root, env):
        self.root, self.env = root, dict(env)
        root.mkdir(parents=True, exist_ok=True)

    def at(self, path):
        return Sandbox(Path(os.path.normpath(self.root / path)), self.env)

    def start(self, *command, **how):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, cwd=self.root, env=self.env, **(pipes | how))

    def call(self, *command, code=0, stdin="", **how):
        """`code` is the exit code to expect, or None for any."""
        with self.start(*command, stdin=subprocess.PIPE, **how) as process:
            streams = process.communicate(stdin.encode(), timeout=300)
        done = Output(process.returncode, *((each or b"").decode(errors="surrogateescape") for each in streams))
        assert "Traceback" not in done.all and "this is a bug" not in done.all, done.all
        assert code in (None, done.code), f"exit {done.code}\n{done.all}"
        return done

    def git(self, *args):
        return self.call("git", *args).out.strip()

    def git_fails(self, *args):
        done = self.call("git", *args, code=None)
        assert done.code, done.all
        return done.all

    def guard(self, *args, **how):
        return self.call("guard", *args, **how)

    def json(self, *args, **how):
        return json.loads(self.guard(*args, "--json", **how).out)

    def findings(self, *args):
        done = self.guard("check", *args, "--json", code=None)
        assert done.code in (0, 1), done.all
        found = json.loads(done.out)["findings"]
        assert "--strict" in args or done.code == any(each["severity"] == "error" for each in found)
        return found

    def rules(self, *args):
        return [each["rule"] for each in self.findings(*args)]

    def search(self, *args):
        return [hit["skill_id"] for hit in self.json("skills", "search", *args)]

    def put(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Symlink):
                path.unlink(missing_ok=True)
                path.symlink_to(content.to)
            else:
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def add(self, files):
        self.put(files)
        self.git("--literal-pathspecs", "add", "--force", "--", *files)

    def save(self, files=None):
        """Commits past every hook, and returns the commit."""
        if files:
            self.add(files)
        self.git("-c", "core.hooksPath=/nonexistent", "commit", "-q", "--allow-empty", "-m", "save")
        return self.git("rev-parse", "HEAD")

    def lock(self, *args):
        self.guard("skills", "lock", *args)
        self.git("add", "guard.lock")
        return self.save()

    def publish(self, *refs):
        """Pushes past every hook."""
        self.git("push", "-q", "--no-verify", "origin", *(refs or ["main"]))

    def with_remote(self):
        self.git("init", "-q", "--bare", "-b", "main", "../origin.git")
        self.git("remote", "add", "origin", str(self.root.parent / "origin.git"))
        return self

    def clone(self, *options, name="clone", source=None):
        self.git("clone", "-q", *options, source or self.root.as_uri(), f"../{name}")
        return self.at(f"../{name}")
