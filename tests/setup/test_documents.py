"""Additions to a manager's config."""

import pytest
import tomlkit

from guard.repo.git import Repo
from guard.setup.editing.documents import Addition, Document
from guard.setup.site import Site

ITEM = Addition(["repos"], [{"repo": "new"}])
KEY = Addition(["hook", "jobs", "guard"], "run")


def edit(repo, text, addition, name="config.yml"):
    repo.put({name: text})
    return Document(Site(Repo.find(str(repo.root), foreign=True)), str(repo.root / name)).adding([addition])


@pytest.mark.parametrize(
    ("before", "addition", "after"),
    [
        pytest.param("", ITEM, "repos:\n  - repo: new\n", id="empty-file"),
        pytest.param("---\n# a", ITEM, "---\n# a\nrepos:\n  - repo: new\n", id="only-comments"),
        pytest.param("repos:  # a\nb: 1\n", ITEM, "repos:  # a\n  - repo: new\nb: 1\n", id="no-value"),
        pytest.param("repos: [] # a\n", ITEM, "repos: # a\n  - repo: new\n", id="empty-list"),
        pytest.param("repos: [a,] # b\n", ITEM, 'repos: [a, {"repo": "new"},] # b\n', id="flow-list"),
        pytest.param("repos:\n- a\n\n# b\nc: 1\n", ITEM, "repos:\n- a\n- repo: new\n\n# b\nc: 1\n", id="key-below"),
        pytest.param("repos:\n-   a: é", ITEM, "repos:\n-   a: é\n- repo: new\n", id="no-last-newline"),
        pytest.param("repos:\n- # x-y\n  a: 1\n", ITEM, "repos:\n- # x-y\n  a: 1\n- repo: new\n", id="dash-in-comment"),
        pytest.param("repos:\n- |\n  a\nb: 1\n", ITEM, "repos:\n- |\n  a\n- repo: new\nb: 1\n", id="block-text"),
        pytest.param("\ufeffrepos:\r\n - a\r\n", ITEM, "\ufeffrepos:\r\n - a\r\n - repo: new\r\n", id="windows"),
        pytest.param("hook:\n    a:\nb: 1\n", KEY, "hook:\n    a:\n    jobs:\n      guard: run\nb: 1\n", id="nested"),
        pytest.param("hook: {jobs: {}}\n", KEY, 'hook: {jobs: {"guard": "run"}}\n', id="flow-mapping"),
        pytest.param("a: 1\n...\n", KEY, "a: 1\nhook:\n  jobs:\n    guard: run\n...\n", id="end-of-document"),
    ],
)
def test_yaml_keeps_every_other_byte(repo, before, addition, after):
    assert edit(repo, before, addition).new == after


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("hook: &shared\n  jobs: {a: b}\nother: *shared\n", id="anchor-used-elsewhere"),
        pytest.param("other: &shared {a: b}\nhook: *shared\n", id="alias"),
        pytest.param("hook: [a]\n", id="list-for-mapping"),
        pytest.param("hook: words\n", id="text-for-mapping"),
        pytest.param("- a\n", id="list-at-the-top"),
    ],
)
def test_an_edit_that_would_change_something_else_is_left_to_the_user(repo, text):
    change = edit(repo, text, KEY)
    assert change.by_hand
    assert change.new == "hook:\n  jobs:\n    guard: run\n"


def test_json_keeps_its_layout(repo):
    after = '{\n  "a": "//", // b\n  "c": 1,\n  "repos": [\n    {\n      "repo": "new"\n    }\n  ]\n}\n'
    assert edit(repo, '{\n  "a": "//", // b\n  "c": 1\n}\n', ITEM, "config.jsonc").new == after


@pytest.mark.parametrize("text", ['[[repos]]\nrepo = "old"', '[[repos]]\r\nrepo = "old"', "a = 1", "# a", ""])
def test_toml_needs_no_last_newline(repo, text):
    change = edit(repo, text, ITEM, "config.toml")
    assert not change.by_hand
    assert change.new.startswith(text)
    assert tomlkit.parse(change.new)["repos"][-1] == {"repo": "new"}
    assert ("\r" in text) == (change.new.count("\r\n") == change.new.count("\n"))
