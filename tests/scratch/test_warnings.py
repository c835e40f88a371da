"""Copies of scratch, and the files that an agent keeps for one person."""

import re

import pytest
from support import NOTES

FOUND = "The billing export skips refunds.\n"


@pytest.fixture
def ignoring(repo):
    repo.save({".gitignore": ".frugal-fable/\n.Frugal-Fable/\n"})
    return repo


@pytest.mark.parametrize(
    ("original", "copy"),
    [
        pytest.param(NOTES, "docs/notes.md", id="from the top"),
        pytest.param("packages/app/.Frugal-Fable/a.md", "notes.md", id="from another package"),
        pytest.param("a/b/c/.frugal-fable/a.md", "a/b/c/d/notes.md", id="from a folder above"),
    ],
)
def test_a_copy_is_named_with_its_original(ignoring, original, copy):
    ignoring.put({original: FOUND})
    ignoring.add({copy: FOUND, "same-size.md": FOUND.upper()})
    [finding] = ignoring.findings("--staged")
    assert (finding["rule"], finding["severity"], finding["path"]) == ("scratch-copy", "warning", copy)
    assert original in finding["message"]
    ignoring.save()
    ignoring.git("mv", copy, "moved.md")
    assert ignoring.rules("--staged") == []


@pytest.mark.parametrize("ignored", ["", ".frugal-fable/", ".frugal-fable/\n*.md\n!/notes.md"], ids=repr)
def test_scratch_is_found_far_down_in_a_crowded_repository(repo, ignored):
    repo.put({f"crowd/{number}.txt": "" for number in range(1200)})
    repo.put({".gitignore": ignored, "a/b/c/.frugal-fable/run/a.md": FOUND})
    repo.add({"notes.md": FOUND})
    assert repo.rules("--staged") == ["scratch-copy"]


def test_an_original_is_found_behind_any_number_of_scratch_files(ignoring):
    ignoring.put({f".frugal-fable/{number}": "" for number in range(21_000)})
    ignoring.put({NOTES: FOUND})
    ignoring.add({"notes.md": FOUND})
    assert ignoring.rules("--staged") == ["scratch-copy"]


def test_a_copy_of_one_word_over_a_tracked_file(ignoring):
    ignoring.save({"notes.md": "Our own words.\n"})
    ignoring.put({"app/.frugal-fable/a.md": "hunter2"})
    ignoring.add({"notes.md": "hunter2"})
    assert ignoring.rules("--staged") == ["scratch-copy"]


def test_what_is_staged_counts_and_not_the_disk(ignoring):
    ignoring.add({"staged.md": FOUND, "edited.md": "Our own words.\n"})
    ignoring.put({NOTES: FOUND, "staged.md": "Our own words.\n", "edited.md": FOUND})
    assert [each["path"] for each in ignoring.findings("--staged")] == ["staged.md"]


def test_a_copy_whose_line_ends_git_converts(ignoring):
    ignoring.git("config", "core.autocrlf", "true")
    ignoring.put({NOTES: FOUND.replace("\n", "\r\n")})
    ignoring.add({"notes.md": ignoring.read(NOTES)})
    assert ignoring.rules("--staged") == ["scratch-copy"]


@pytest.mark.parametrize("text", ["", "\n" * 50, "{}\n", "done\n"], ids=repr)
def test_a_file_with_next_to_nothing_in_it_is_no_copy(ignoring, text):
    ignoring.put({NOTES: text})
    ignoring.add({"a.txt": text})
    assert ignoring.rules("--staged") == []


def test_a_backup_of_a_committed_file_is_no_original(ignoring):
    ignoring.save({"LICENSE": FOUND})
    ignoring.put({NOTES: FOUND})
    ignoring.add({"lib/LICENSE": FOUND})
    assert ignoring.rules("--staged") == []


def test_a_workers_checkout_in_scratch_holds_no_originals(ignoring):
    ignoring.git("worktree", "add", "-q", ".frugal-fable/run/tree")
    ignoring.put({".frugal-fable/run/tree/a.py": FOUND})
    ignoring.add({"a.py": FOUND})
    assert ignoring.rules("--staged") == []


@pytest.mark.parametrize(
    "path", [".claude/settings.local.json", "CLAUDE.local.md", "app/claude.local.md", "app/.claude/worktrees/x/a.py"]
)
def test_a_personal_file_gets_a_warning_whose_remedy_works(repo, path):
    repo.add({path: "mine"})
    [finding] = repo.findings("--staged")
    assert (finding["rule"], finding["severity"], finding["path"]) == ("scratch-personal", "warning", path)
    command, line = re.findall("`([^`]*)`", finding["hint"])
    repo.call("sh", "-c", command)
    repo.put({".gitignore": line})
    repo.git("add", "-A")
    assert repo.git("ls-files") == ".gitignore"


def test_shared_agent_files_and_old_personal_ones_pass(repo):
    repo.save({"CLAUDE.local.md": "old", "app/CLAUDE.local.md": "old"})
    repo.git("rm", "-q", "CLAUDE.local.md")
    repo.add({"CLAUDE.md": "", "NOT-CLAUDE.local.md": "", "settings.local.json": "{}", "docs/worktrees/a.md": ""})
    assert repo.rules("--staged") == []
