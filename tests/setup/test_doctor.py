"""What doctor says of a script, set against what git does with it; and the notice."""

import shutil
import sys

import pytest
from setup.hooking import executable, follow_advice, leaking_branch, use
from support import NOTES

from guard.repo.git import Repo
from guard.setup.routes import reach_guard
from guard.setup.site import Site
from guard.setup.survey import routes

CALL = "guard hook pre-commit"
COMMIT_SCRIPTS = {
    "last-line": CALL,
    "exec": f"exec {CALL}\necho never",
    "or-exit": f"{CALL} || exit 1\ntrue",
    "or-block": f"{CALL} || {{\n echo no\n exit 1\n}}\ntrue",
    "if-not": f"if ! {CALL}; then\n echo no\n exit 1\nfi\ntrue",
    "errexit": f"set -eu\n{CALL}\ntrue",
    "chain": f"true &&\n  {CALL} &&\n  true",
    "module": "A=1 python -m guard hook \\\n pre-commit",
    "check-staged": "guard check --staged",
    "scratch-only": f"{CALL} --only=plans,scratch",
    "refusal-above": f"true || exit\nif false; then exit 2; fi\n{CALL}",
    "exit-in-text": f"echo 'a\nexit 0'\ncat <<EOF\nexit 0\nit's\nEOF\n# exit 0\n{CALL}",
    "case-above": f"case $(echo a) in\n a) true ;;\n (b) exit 1 ;;\nesac\n{CALL}",
    "status-saved": f"{CALL}\nstatus=$?\necho done\nexit $status",
    "status-saved-and-forgotten": f"{CALL}\nstatus=$?\necho $status",
    "commented-out": f"# {CALL}",
    "echoed": f"echo {CALL}",
    "in-heredoc": f"cat <<-'END'\n{CALL}\n\tEND",
    "exit-above": f"exit 0\n{CALL}",
    "conditional-exit-above": f'[ -z "$NOTHING" ] && exit\n{CALL}',
    "exec-above": f"exec true\n{CALL}",
    "status-lost": f"{CALL}\necho done",
    "errexit-undone": f"set -e\nset +e\n{CALL}\ntrue",
    "errexit-in-chain": f"set -e\n{CALL} && true\ntrue",
    "or-true": f"{CALL} || true",
    "or-exit-0": f"{CALL} || exit 0",
    "or-block-without-status": f"{CALL} || {{ echo no; exit; }}",
    "piped": f"{CALL} | cat",
    "background": f"{CALL} &\nwait",
    "negated": f"! {CALL}",
    "under-if": f"if false; then\n{CALL}\nfi",
    "after-a-test": f"[ -e nothing ] && {CALL}\nexit 0",
    "uncalled-function": f"check() {{\n{CALL}\n}}",
    "skills-only": f"{CALL} --only skills",
    "other-stage": "guard hook post-checkout",
}
PUSH = 'guard hook pre-push "$@"'
PUSH_SCRIPTS = {
    "direct": PUSH,
    "input-passed-on": f'refs=$(cat)\necho "$refs" | {PUSH}',
    "other-input-read": f"echo a | read line\n{PUSH}",
    "input-read": f"while read line; do :; done\n{PUSH}",
    "input-saved": f"refs=$(cat)\n{PUSH}",
    "input-closed": f"{PUSH} </dev/null",
    "commit-hook": CALL,
}


def said_to_run(repo, stage, monkeypatch):
    """From the script alone, which spares starting each program that it names."""
    monkeypatch.setattr("os.environ", repo.env)
    return reach_guard(routes(Site(Repo.find(str(repo.root)), files_only=True), stage))


@pytest.mark.parametrize("name", COMMIT_SCRIPTS)
def test_the_verdict_on_a_commit_script_is_gits(repo, monkeypatch, name):
    executable(repo, ".git/hooks/pre-commit", f"#!/bin/sh\n{COMMIT_SCRIPTS[name]}\n")
    repo.add({NOTES: "private"})
    done = repo.call("git", "commit", "-m", "x", code=None)
    assert done.code == 0 or NOTES in done.all
    assert said_to_run(repo, "pre-commit", monkeypatch) == bool(done.code)


@pytest.mark.parametrize("name", PUSH_SCRIPTS)
def test_the_verdict_on_a_push_script_is_gits(published, monkeypatch, name):
    executable(published, ".git/hooks/pre-push", f"#!/bin/sh\n{PUSH_SCRIPTS[name]}\n")
    leaking_branch(published)
    done = published.call("git", "push", "origin", "leak", code=None)
    assert done.code == 0 or NOTES in done.all
    assert said_to_run(published, "pre-push", monkeypatch) == bool(done.code)


def test_doctor_changes_nothing_and_its_advice_works(repo):
    repo.guard("init")
    (repo.root / ".git/hooks/pre-commit").chmod(0o644)
    before = {path: path.stat().st_mtime_ns for path in repo.root.rglob("*")}
    report = repo.json("doctor", code=1)
    assert report["version"] == 1
    stage = report["stages"][0]
    assert {path: path.stat().st_mtime_ns for path in repo.root.rglob("*")} == before
    assert "not executable" in stage["problem"]
    repo.call(*stage["fix"].split())
    repo.guard("doctor")


def test_the_advice_on_windows_line_ends_works(repo):
    executable(repo, "my hooks/pre-commit", f"#!/bin/sh\r\n{CALL}\r\n")
    repo.git("config", "core.hooksPath", "my hooks")
    follow_advice(repo, "pre-commit")
    repo.git("commit", "--allow-empty", "-m", "x")


def test_the_advice_works_in_a_bare_repository(folder):
    folder.git("init", "-q", "--bare")
    follow_advice(folder, "pre-push")


def test_another_program_named_guard_does_not_count(repo):
    executable(repo, ".git/hooks/pre-commit", f"#!/bin/sh\n{CALL}\n")
    executable(repo, "../gems/guard", "#!/bin/sh\necho Guard version 2.19\n")
    use(repo, repo.root.parent / "gems/guard")
    assert "is another program" in repo.call(sys.executable, "-m", "guard", "doctor", code=1).out


@pytest.mark.parametrize(
    "loss",
    [
        pytest.param("rm .git/hooks/pre-merge-commit", id="deleted"),
        pytest.param("echo true > .git/hooks/pre-merge-commit", id="overwritten"),
        pytest.param("chmod -x .git/hooks/pre-merge-commit", id="not-executable"),
    ],
)
def test_the_notice_comes_from_check_and_the_other_hooks_until_init(repo, loss):
    assert repo.guard("check").err == ""
    repo.guard("init")
    assert repo.guard("check").err == ""
    repo.call("sh", "-c", loss)
    assert "pre-merge-commit" in repo.guard("check").err
    assert repo.call("git", "commit", "--allow-empty", "-m", "x").err.count("guard doctor") == 1
    assert "guard doctor" in repo.call("git", "checkout", "-qb", "side").err
    repo.guard("init")
    assert repo.guard("check").err == ""


@pytest.mark.parametrize("scope", ["--local", "--global"])
def test_the_notice_sees_git_turned_to_another_folder(repo, scope):
    repo.guard("init")
    repo.git("config", scope, "core.hooksPath", "elsewhere")
    assert "guard doctor" in repo.guard("check").err


def test_the_notice_is_quiet_after_harmless_changes_and_after_uninstall(repo):
    repo.guard("init")
    repo.put({".git/hooks/pre-commit": repo.read(".git/hooks/pre-commit") + "true\n"})
    repo.git("config", "user.name", "Someone")
    assert repo.guard("check").err == ""
    repo.guard("uninstall")
    assert repo.guard("check").err == ""


def test_a_copy_of_the_clone_looks_at_its_own_hooks(repo):
    repo.guard("init")
    shutil.copytree(repo.root, repo.root.parent / "copy", ignore=shutil.ignore_patterns("pre-commit"))
    assert "guard doctor" in repo.at("../copy").guard("check").err


def test_the_notice_costs_a_hook_no_survey_while_nothing_changes(repo):
    repo.guard("init")
    repo.git("config", "branch.main.remote", "origin")
    loaded = repo.call(sys.executable, "-X", "importtime", "-m", "guard", "hook", "pre-commit").err
    assert "guard.setup.notice" in loaded
    assert "guard.setup.survey" not in loaded
