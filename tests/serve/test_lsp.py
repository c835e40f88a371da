"""The language server, driven over its standard input and output as an editor drives it."""

import json
import os
import queue
import re
import shutil
import subprocess
import sys
import threading

import pytest
from plugins.samples import AGENT, HOOKS, MANIFEST, agent, plugin
from support import KILN, PLAN, Symlink, job, plan_yaml, skill_files, skill_md

CUT = skill_md(description="Fires é🔥 batch #4")
UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Editor:
    def __init__(self, place, encoding="utf-16", options=(), has_root=True):
        self.place = place
        self.encoding = encoding
        self.version = 0
        self.process = place.start("guard", "lsp", *options, stdin=subprocess.PIPE, stderr=None)
        self.inbox = queue.Queue()
        threading.Thread(target=self._listen, daemon=True).start()
        capabilities = {"general": {"positionEncodings": [encoding]}}
        root = place.root.as_uri() if has_root else None
        reply = self.ask("initialize", processId=None, rootUri=root, capabilities=capabilities)
        assert reply["capabilities"]["positionEncoding"] == encoding
        self.tell("initialized")

    def _listen(self):
        while headers := b"".join(iter(lambda: self.process.stdout.readline().strip(), b"")):
            length = int(re.search(rb"Content-Length: (\d+)", headers)[1])
            self.inbox.put(json.loads(self.process.stdout.read(length)))

    def _send(self, message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def _wait(self, is_wanted):
        while True:
            message = self.inbox.get(timeout=60)
            assert "error" not in message and message.get("method") != "window/showMessage", message
            if is_wanted(message):
                return message

    def tell(self, method, **params):
        self._send({"method": method, "params": params or None})

    def ask(self, method, **params):
        self._send({"id": method, "method": method, "params": params or None})
        return self._wait(lambda message: message.get("id") == method)["result"]

    def uri(self, path):
        return (self.place.root / path).as_uri()

    def shown(self, path, is_wanted=lambda _: True):
        """The next diagnostics of the file that meet the condition."""

        def fits(message):
            params = message.get("params", {})
            return params.get("uri") == self.uri(path) and is_wanted(params)

        return self._wait(fits)["params"]["diagnostics"]

    def _shown_now(self, path):
        return self.shown(path, lambda params: params.get("version") == self.version)

    def open(self, path, text):
        self.version += 1
        item = {"uri": self.uri(path), "languageId": "", "version": self.version, "text": text}
        self.tell("textDocument/didOpen", textDocument=item)
        return self._shown_now(path)

    def type(self, path, text):
        return self.change(path, {"text": text})

    def change(self, path, *changes):
        self.version += 1
        item = {"uri": self.uri(path), "version": self.version}
        self.tell("textDocument/didChange", textDocument=item, contentChanges=changes)
        return self._shown_now(path)

    def replacing(self, text, old, new):
        """The partial change that replaces the first `old`."""
        start = text.index(old)
        return {"range": {"start": self.end_of(text[:start]), "end": self.end_of(text[:start] + old)}, "text": new}

    def end_of(self, text):
        *above, last = re.split(r"\r\n?|\n", text)
        codec, size = UNITS[self.encoding]
        return {"line": len(above), "character": len(last.encode(codec)) // size}

    def about(self, path, method, **params):
        return self.ask(f"textDocument/{method}", textDocument={"uri": self.uri(path)}, **params)

    def actions(self, path, diagnostic, **context):
        return self.about(path, "codeAction", range=diagnostic["range"], context={"diagnostics": [], **context})

    def offset(self, text, position):
        lines = re.findall(r"[^\r\n]*(?:\r\n?|\n|\Z)", text)
        codec, size = UNITS[self.encoding]
        before = lines[position["line"]].encode(codec)[: position["character"] * size].decode(codec)
        return len("".join(lines[: position["line"]]) + before)

    def marked(self, text, diagnostic):
        return text[self.offset(text, diagnostic["range"]["start"]) : self.offset(text, diagnostic["range"]["end"])]

    def applied(self, text, action):
        [edits] = action["edit"]["changes"].values()
        for edit in reversed(edits):
            start, end = (self.offset(text, edit["range"][side]) for side in ("start", "end"))
            text = text[:start] + edit["newText"] + text[end:]
        return text


@pytest.fixture
def start():
    editors = []

    def start(*args, **how):
        editors.append(Editor(*args, **how))
        return editors[-1]

    yield start
    for editor in editors:
        editor.process.stdin.close()
        editor.process.wait(60)


def codes(diagnostics):
    return [each["code"] for each in diagnostics]


def is_clean(params):
    return not params["diagnostics"]


def test_each_kind_of_file_is_checked_before_it_exists(repo, start):
    editor = start(repo)
    assert codes(editor.open(KILN, CUT)) == ["skill-description-cut"]
    assert codes(editor.open(PLAN, plan_yaml(job(tier="cheap")))) == ["plan-tier"]
    assert codes(editor.open(MANIFEST, "{,}")) == ["plugin-json"]
    assert codes(editor.open(AGENT, agent(""))) == ["agent-field"]
    assert editor.open("README.md", CUT) == []
    assert os.listdir(repo.root) == [".git"]


def test_diagnostics_follow_the_text_and_go_with_the_file(repo, start):
    repo.save({KILN: skill_md()})
    editor = start(repo)
    assert editor.open(KILN, skill_md()) == []
    [found] = editor.type(KILN, CUT)
    assert found["severity"] == 1
    hover = editor.about(KILN, "hover", position=found["range"]["start"])
    assert repo.json("explain", found["code"])["explanation"] in hover["contents"]["value"]
    assert editor.about(KILN, "hover", position={"line": 0, "character": 0}) is None
    assert editor.type(KILN, skill_md()) == []
    assert editor.type(KILN, CUT)
    editor.tell("textDocument/didClose", textDocument={"uri": editor.uri(KILN)})
    assert editor.shown(KILN, lambda params: "version" not in params) == []
    assert editor.ask("shutdown") is None
    editor.tell("exit")
    assert editor.process.wait(60) == 0


@pytest.mark.parametrize("encoding", UNITS)
def test_ranges_and_fixes_hold_for_any_text(repo, start, encoding):
    repo.save(plugin())
    editor = start(repo, encoding)
    editor.open(MANIFEST, "")
    for mark, line_end in [("", "\n"), ("\ufeff", ""), ("\ufeff", "\r\n"), ("", "\r")]:
        text = f'{mark}{{"a": "\u2028\x85",{line_end}"name": "é🔥", "skills": "skills"}}'
        found = editor.type(MANIFEST, text)[-1]
        assert editor.marked(text, found) == '"skills"'
        assert editor.applied(text, editor.actions(MANIFEST, found, only=["quickfix"])[-1]) == text.replace(
            ': "skills"', ': "./skills"'
        )


@pytest.mark.parametrize("encoding", UNITS)
def test_partial_changes_are_applied_in_order(repo, start, encoding):
    editor = start(repo, encoding)
    text = '\ufeff{"a": "\u2028🔥", "x": 1,\r\n"y": 2,\r"name": "é🔥 b"\n'
    editor.open(MANIFEST, text)
    changes = []
    for old, new in [('1,\r\n"y": 2', "3"), ("\ufeff", ""), (" b", "b c")]:
        changes.append(editor.replacing(text, old, new))
        text = text.replace(old, new)
    beyond = {"line": 9, "character": 0}
    [found] = editor.change(MANIFEST, *changes, {"range": {"start": beyond, "end": beyond}, "text": "}"})
    assert editor.marked(text, found) == '"é🔥b c"'
    assert "`é🔥b c`" in found["message"]


def test_fix_all_is_offered_unasked_only_beside_a_second_fault(repo, start):
    editor = start(repo)
    offered = [editor.actions(KILN, editor.open(KILN, text)[-1]) for text in (CUT, "\ufeff" + CUT)]
    assert [[action["kind"] for action in each] for each in offered] == [["quickfix"], ["quickfix", "source.fixAll"]]


@pytest.mark.parametrize(
    ("path", "text"),
    [(KILN, "\ufeff" + CUT.replace("\n", "\r\n")), (PLAN, plan_yaml(job(highStakes=..., high_stakes="no")))],
    ids=["two faults", "one fault behind another"],
)
def test_fix_all_is_what_fix_does(repo, start, path, text):
    editor = start(repo)
    [action] = editor.actions(path, editor.open(path, text)[0], only=["source.fixAll"])
    repo.put({path: text})
    repo.guard("check", "--fix")
    assert editor.applied(text, action) == repo.read(path)


@pytest.mark.parametrize(
    ("encoding", "rule"), [("utf-8-sig", "skill-bom"), ("utf-16", "skill-encoding")], ids=["mark", "UTF-16"]
)
def test_an_encoding_that_the_editor_hides_is_reported_while_the_file_has_it(repo, start, encoding, rule):
    repo.put({KILN: skill_md().encode(encoding)})
    editor = start(repo)
    [found] = editor.open(KILN, skill_md())
    assert found["code"] == rule
    assert editor.actions(KILN, found) == []
    repo.put({KILN: skill_md()})
    editor.shown(KILN, is_clean)


def test_a_mark_that_the_editor_shows_goes_when_it_is_deleted(repo, start):
    repo.put({KILN: "\ufeff" + skill_md()})
    editor = start(repo)
    assert codes(editor.open(KILN, "\ufeff" + skill_md())) == ["skill-bom"]
    assert editor.type(KILN, skill_md()) == []


def test_a_save_is_checked(repo, start):
    editor = start(repo)
    editor.open(KILN, CUT)
    repo.put({KILN: CUT})
    editor.tell("textDocument/didSave", textDocument={"uri": editor.uri(KILN)})
    assert codes(editor.shown(KILN)) == ["skill-description-cut"]


def test_a_named_config_is_followed_on_disk(repo, start):
    repo.put({"../lax.yaml": ""})
    editor = start(repo, options=["--config", "../lax.yaml"])
    assert editor.open(KILN, CUT)
    repo.put({"../lax.yaml": "rules: {skill-description-cut: off}"})
    editor.shown(KILN, is_clean)


def test_a_plugin_is_found_without_git_and_without_a_root(folder, start):
    folder.put(plugin() | {HOOKS: "{}"})
    assert codes(start(folder, has_root=False).open(HOOKS, "{")) == ["plugin-json"]


def test_an_unsaved_config_is_checked_and_applies_to_other_files(repo, start):
    editor = start(repo)
    assert editor.open(KILN, CUT)
    text = "rules: {skill-descripton-cut: off}"
    [found] = editor.open(".guard.yaml", text)
    assert editor.marked(text, found) == "skill-descripton-cut"
    [failed] = editor.shown(KILN, lambda params: codes(params["diagnostics"]) == ["not-checked"])
    assert ".guard.yaml:1:9" in failed["message"]
    assert editor.type(".guard.yaml", "rules: {skill-description-cut: off}") == []
    editor.shown(KILN, is_clean)


def test_a_change_on_disk_is_noticed_with_or_without_a_keystroke(repo, start):
    text = skill_md(body="See [the cones](references/cones.md).\n")
    repo.save({KILN: text, "skills/kiln/references/other.md": ""})
    editor = start(repo)
    assert codes(editor.open(KILN, text)) == ["skill-broken-link"]
    repo.put({"skills/kiln/references/cones.md": ""})
    assert editor.type(KILN, text + "a") == []
    (repo.root / "skills/kiln/references/cones.md").unlink()
    editor.shown(KILN, lambda params: params["diagnostics"])


def test_a_mirror_is_read_from_the_disk_and_not_from_what_is_staged(repo, start):
    copies = {f"{root}/kiln/SKILL.md": skill_md() for root in ("skills", "copies")}
    notes = {f"{root}/kiln/notes.md": "old" for root in ("skills", "copies")}
    repo.save({**copies, **notes, ".guard.yaml": "skills: {mirrors: [[skills, copies]]}"})
    repo.put({"skills/kiln/notes.md": "new"})
    editor = start(repo)
    assert codes(editor.open(KILN, skill_md())) == ["drift-mirror"]
    repo.guard("skills", "sync")
    editor.shown(KILN, is_clean)


def test_a_link_to_a_folder_that_is_deleted_and_still_staged_is_broken(repo, start):
    text = skill_md(body="See [the cones](../../cones/).\n")
    repo.save({KILN: text, "cones/six.md": ""})
    shutil.rmtree(repo.root / "cones")
    assert codes(start(repo).open(KILN, text)) == ["skill-broken-link"]


@pytest.mark.parametrize("neighbours", [1, 60], ids=["few", "a crowd"])
def test_a_clash_with_a_neighbour_follows_the_editor_and_the_disk(repo, start, neighbours):
    repo.save({KILN: skill_md()} | skill_files(**{f"pot{n}": f"Throws pot {n}." for n in range(neighbours)}))
    editor = start(repo)
    assert editor.open(KILN, skill_md()) == []
    assert "skill-duplicate-name" in codes(editor.type(KILN, skill_md("pot0")))
    assert editor.type(KILN, skill_md()) == []
    repo.put({"skills/pot0/SKILL.md": skill_md(description="Throws.")})
    editor.shown(KILN, lambda params: codes(params["diagnostics"]) == ["skill-duplicate-name"])
    editor.open("skills/pot0/SKILL.md", skill_md("pot0", "Throws."))
    editor.shown(KILN, is_clean)


@pytest.mark.parametrize(
    ("path", "form"),
    [
        (KILN, skill_md(description="Fires %s.", body="[a](references/%s.md)\n")),
        (MANIFEST, '{"name": "%s", "skills": "./%s"}'),
        (PLAN, plan_yaml(job("%s", owns=["%s/"]))),
    ],
    ids=["skill", "manifest", "plan"],
)
def test_a_keystroke_starts_no_git(repo, start, path, form):
    repo.save(plugin() | {PLAN: plan_yaml(), ".guard.yaml": "exclude: [old/]\n"})
    repo.lock()
    trace = repo.root.parent / "trace"
    repo.env["GIT_TRACE"] = str(trace)
    editor = start(repo)
    editor.open(path, form.replace("%s", "a"))
    editor.type(path, form.replace("%s", "ab"))
    started = trace.read_text()
    for word in ("abc", "abcd", "abcde"):
        editor.type(path, form.replace("%s", word))
    assert trace.read_text() == started


def test_each_file_gets_the_config_of_its_own_repository(folder, start):
    for name in ("lax", "plain"):
        folder.at(name).git("init", "-q")
    folder.put({"lax/.guard.yaml": "rules: {skill-description-cut: warning}", "plain/.gitignore": "skills/"})
    folder.put({f"plain/{KILN}": skill_md(), "linked": Symlink("lax")})
    editor = start(folder)
    severities = [editor.open(f"{name}/{KILN}", CUT)[0]["severity"] for name in ("lax", "plain", "no-git", "linked")]
    assert severities == [2, 1, 1, 2]


def test_a_failure_of_git_is_shown_and_passes(repo, start):
    repo.save({KILN: skill_md()})
    index = repo.root / ".git/index"
    sound = index.read_bytes()
    index.write_bytes(b"broken")
    editor = start(repo)
    [found] = editor.open(KILN, skill_md())
    assert found["code"] == "not-checked"
    assert "index" in found["message"]
    index.write_bytes(sound)
    assert editor.type(KILN, skill_md()) == []


def test_a_large_file_is_checked_at_the_next_pause(repo, start):
    editor = start(repo)
    editor.open(KILN, skill_md())
    assert codes(editor.type(KILN, CUT + "Wait.\n" * 30_000)) == ["skill-description-cut"]


def test_completion_replaces_the_word_in_plans_alone(repo, start):
    editor = start(repo)
    text = "tasks:\n  - {objective: 🔥, tier: eco"
    end = {"line": 1, "character": 31}
    editor.open(PLAN, text)
    first = editor.about(PLAN, "completion", position=end)[0]
    assert editor.applied(text, {"edit": {"changes": {"": [first["textEdit"]]}}}) == text + "nomy"
    editor.type(PLAN, "tasks:\n  - tier:")
    assert editor.about(PLAN, "completion", position=end) == []
    editor.open("ansible.yaml", text)
    assert editor.about("ansible.yaml", "completion", position=end) == []


def test_without_the_extra_it_says_what_to_install(folder):
    hidden = "import sys; sys.modules['pygls'] = None; from guard.__main__ import run; run()"
    assert "frugal-guard[lsp]" in folder.call(sys.executable, "-c", hidden, "lsp", code=3).err
