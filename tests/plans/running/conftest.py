"""A small project, and a worker that does what its task's `x-do` says and then claims that all went well."""

import json
import shlex
import sys
import time
from pathlib import Path

import pytest
from support import BUDGET, PLAN, job

WORKER = """
import json, os, subprocess, sys
request = json.load(sys.stdin)
task, is_review = request["task"], request["role"] == "review"
with open(os.environ["OUT"] + "/requests", "a") as log:
    log.write(json.dumps(request) + "\\n")
if not is_review and task.get("x-evidence", True):
    with open(task["scratch"], "w") as evidence:
        evidence.write("what " + task["id"] + " found")
script = 'after() { until [ -e "$OUT/$1" ]; do sleep 0.02; done; }; '
script += task.get("x-review" if is_review else "x-do", ":")
env = dict(os.environ, SCRATCH=task["scratch"], PATCH=request.get("patch") or "")
code = subprocess.call(script, shell=True, stdout=sys.stderr, env=env)
result = {"path": task["scratch"], "evidencePresent": True, "verifyPassed": True, "summary": "did " + task["id"]}
result["reviewPassed"] = not (is_review and code)
print(json.dumps({"totalTokens": 7, "result": result} | task.get("x-verdict" if is_review else "x-reply", {})))
sys.exit(0 if is_review else code)
"""


class Runs:
    """In a script, $ROOT is the shared tree, $OUT a folder outside it, and `after NAME` waits for $OUT/NAME."""

    folder = ".frugal-fable/firing"
    ledger_path = f"{folder}/_ledger.json"

    def __init__(self, box):
        self.box = box
        self.out = box.at("../out").root
        box.env |= {"ROOT": str(box.root), "OUT": str(self.out)}
        (self.out / "worker.py").write_text(WORKER)
        self.worker = shlex.join([sys.executable, "-IS", str(self.out / "worker.py")])
        self.command = ("plan", "run", PLAN, "--adapter", self.worker)
        box.put({"src/a.txt": "one\n", "src/b.txt": "one\n", "docs/c.txt": "one\n"})

    @staticmethod
    def task(name, do=":", **fields):
        return job(name, **{key.replace("_", "-"): value for key, value in fields.items()}) | {"x-do": do}

    def plan(self, *tasks, **options):
        document = {"name": "firing", "tasks": tasks, "options": BUDGET | {"maxConcurrency": 1} | options}
        self.box.put({PLAN: json.dumps(document, indent=1)})

    def run(self, *args, review=False):
        """The report, with each result under its id too."""
        if review:
            args += ("--reviewer", self.worker)
        done = self.box.guard(*self.command, *args, "--json", code=None)
        assert done.out, done.err
        report = self.by_id(json.loads(done.out))
        assert done.code == int(set(report["statuses"]) != {"accepted"})
        return report

    def one(self, do=":", review=False, **fields):
        """The result of a plan of one task."""
        self.plan(self.task("glaze", do, **fields))
        return self.run(review=review)["glaze"]

    def start(self, *args, before=(), **how):
        return self.box.start(*before, "guard", *self.command, *args, **how)

    @staticmethod
    def by_id(report):
        results = {result["id"]: result for result in report["results"]}
        return report | results | {"statuses": [result["status"] for result in report["results"]]}

    def ledger(self):
        return self.by_id(json.loads(self.box.read(self.ledger_path)))

    def requests(self):
        return [json.loads(line) for line in (self.out / "requests").read_text().splitlines()]

    def called(self):
        return [request["task"]["id"] for request in self.requests()]

    def signal(self, name):
        (self.out / name).touch()

    def wait_for(self, name):
        """The text of a file in $OUT, once it has some."""
        file = self.out / name
        self.wait_until(lambda: file.exists() and file.read_text())
        return file.read_text().strip()

    @staticmethod
    def wait_until(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    @staticmethod
    def is_alive(pid):
        """A process that nobody reaps stays as a zombie."""
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
        except OSError:
            return False

    def git_state(self):
        """All of the user's that a run must leave alone."""
        objects = sorted(path.name for path in (self.box.root / ".git/objects").rglob("*"))
        index = (self.box.root / ".git/index").read_bytes()
        return index, objects, self.box.git("for-each-ref"), self.box.git("worktree", "list")

    def follow_advice(self, report, box=None):
        """Runs each git command that a report shows."""
        commands = [line[12:] for line in report.splitlines() if line.startswith(("  to undo", "  to apply"))]
        assert commands
        for command in commands:
            (box or self.box).call("bash", "-c", command)


@pytest.fixture
def runs(repo):
    made = Runs(repo)
    repo.put({".gitignore": "*.ignored\n"})
    repo.git("add", "-A")
    repo.save()
    return made


@pytest.fixture
def runs_outside_git(folder):
    return Runs(folder)
