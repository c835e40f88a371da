import shutil
import sqlite3
import sys
from contextlib import closing

import pytest
from support import KILN, PROJECT, Symlink, skill_files, skill_md

from guard.engine.options import config_loader
from guard.library import ranking, usage
from guard.library.library import Library
from guard.library.rows import Row
from guard.library.status_edit import with_status

WHEEL = "skills/wheel/SKILL.md"


@pytest.fixture
def library(repo):
    others = skill_files(
        wheel="Throws bowls on a wheel.",
        glazea="Mixes a celadon glaze.",
        glazeb="Mixes a celadon glaze.",
        yaki="楽焼の窯の温度を決めます。",
        thai="คำนวณอุณหภูมิเตาเผา",
        port="Ports c++ code to C#, ＡＰＩ and कार.",
    )
    repo.save({KILN: skill_md(body="Watch the pyrometer. Café.\r\n"), **others})
    return repo


def state(repo, query="kiln", *flags):
    return repo.json("skills", "search", query, *flags)[0]["state"]


def events(repo):
    return [(each["event"], each["skill_id"]) for each in repo.json("skills", "stats")["recent"]]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        pytest.param("Could you please help me schedule the next firings?", "kiln", id="a whole prompt"),
        pytest.param("pyrometer", "kiln", id="a word of the body"),
        pytest.param("pyromter", "kiln", id="a typo"),
        pytest.param("pyro", "kiln", id="the start of a word"),
        pytest.param("CAFE", "kiln", id="another case and no accent"),
        pytest.param('bowls" OR NEAR(* -x: \udcff', "wheel", id="search syntax and a bad byte"),
        pytest.param("温度", "yaki", id="two Han characters"),
        pytest.param("窯", "yaki", id="one Han character"),
        pytest.param("เตาเผา", "thai", id="Thai"),
        pytest.param("C++", "port", id="a name with symbols"),
        pytest.param("api", "port", id="wide letters"),
        pytest.param("कार", "port", id="a vowel sign"),
        pytest.param("- throw a bowl", "wheel", id="a leading dash"),
    ],
)
def test_search_finds(library, query, first):
    assert library.search(query)[0] == first


def test_search_output_is_bounded_and_has_no_body(library):
    library.put({WHEEL: skill_md("wheel", '"Throws \\e[31m"', body="x"), **skill_files(long="clay " * 900)})
    assert len(library.guard("skills", "search", "clay").out) < 250
    assert "\x1b" not in library.guard("skills", "search", "throws").out
    assert "pyrometer" not in library.guard("skills", "search", "pyrometer", "--json").out
    assert library.search("?!") == library.search("") == library.search("submarine") == library.search("किराया") == []
    assert library.search("celadon", "--top", "1") == ["glazea"]


def test_a_large_library_scores_only_holders_of_rare_words_and_scores_them_the_same(folder, monkeypatch):
    folder.put(skill_files(a="Fires raku pots.", b="Fires raku.", **dict.fromkeys("cdef", "Throws pots.")))
    shelf = Library.open(None, config_loader(), str(folder.root / "index.db"))
    shelf.register(str(folder.root / "skills"))
    everything = shelf.search("raku pots", 9)
    monkeypatch.setattr(ranking, "_ENOUGH", 2)
    assert len(everything) == 6 and shelf.search("raku pots", 9) == everything[:2]


def test_explain_gives_the_parts_of_the_score(library):
    [hit] = library.json("skills", "search", "kiln firing", "--explain")
    parts = hit["explain"]
    assert hit["score"] == pytest.approx(parts["summary"] + parts["text"] + parts["phrases"], 1e-5) and parts["phrases"]


def test_identical_copies_are_one_skill_and_differing_ones_need_a_path(library):
    library.put({".claude/" + KILN: library.read(KILN), "fr/" + WHEEL: skill_md("wheel", "Tourne des bols.")})
    assert library.search("kiln") == ["kiln"]
    assert library.guard("skills", "fetch", "kiln").out == library.read(KILN)
    refusal = library.guard("skills", "fetch", "wheel", code=1)
    assert refusal.out == "" and "fr/skills/wheel, skills/wheel" in refusal.err
    library.put({".claude/skills/kiln/run.sh": ""})
    library.guard("skills", "index")
    library.guard("skills", "fetch", "kiln", code=1)
    assert library.guard("skills", "search", "tourne").out.startswith("fr/skills/wheel ")
    assert "Tourne" in library.guard("skills", "fetch", "fr/skills/wheel").out


def test_a_skill_passes_through_each_recorded_state(library):
    [hit] = library.json("skills", "search", "kiln")
    library.guard("skills", "fetch", "kiln", "--revision", hit["revision_id"])
    library.guard("skills", "fetch", "kiln", "--revision", "0000", code=1)
    assert (hit["state"], state(library)) == ("INDEXED", "ACTIVE")
    library.put({KILN: library.read(KILN).replace("Watch", "Match")})
    assert library.guard("skills", "fetch", "kiln", code=1).out == ""
    assert (state(library), library.json("skills", "stats")["states"]["STALE"]) == ("STALE", 1)
    assert library.json("skills", "index")["changed"] == ["skills/kiln"]
    assert state(library) == "INDEXED"
    assert [kind for kind, _ in events(library) if kind not in ("SUGGESTED", "FETCHED")][-3:] == [
        "ACTIVE",
        "STALE",
        "INDEXED",
    ]


def test_a_commit_reindexes_only_what_it_changes_and_says_so(library):
    library.guard("init")
    library.add({KILN: skill_md(description="Fires raku.")})
    assert library.call("git", "commit", "-qm", "x").err.endswith("guard: reindexed 1 skill (kiln)\n")
    assert events(library)[-2:] == [("STALE", "kiln"), ("INDEXED", "kiln")]
    library.git("mv", "skills/wheel", "wheel")
    library.git("rm", "-rq", "skills/kiln")
    assert "reindexed 1 skill (wheel), removed 2 skills" in library.call("git", "commit", "-qm", "x").err
    assert (library.search("raku"), library.json("skills", "search", "bowls")[0]["path"]) == ([], "wheel")


def test_the_index_holds_the_disk_and_not_what_is_staged(library):
    library.guard("init")
    library.add({KILN: skill_md(description="Staged.")})
    library.put({KILN: skill_md(description="Unstaged.")})
    library.git("commit", "-qm", "x")
    assert "Unstaged" in library.guard("skills", "fetch", "kiln").out


@pytest.mark.parametrize(
    "afterwards",
    ["true", "echo x > new.txt", "echo x > notes/a.md", "rm notes/a.md", "chmod +x notes/a.md", "ln -s a.md notes/b"],
    ids=["nothing", "an untracked file", "an edit", "a deletion", "a mode", "a link"],
)
def test_a_commit_indexes_a_skills_other_files_as_they_are_on_disk(library, afterwards):
    library.guard("skills", "index")
    library.add({"skills/kiln/notes/a.md": "staged"})
    library.at("skills/kiln").call("sh", "-c", afterwards)
    library.guard("hook", "pre-commit")
    assert library.json("skills", "status")["drift"] == []


def test_reindexing_a_skill_that_is_as_staged_does_not_make_git_look_at_the_disk(library):
    library.guard("skills", "index")
    library.add({KILN: skill_md(description="Fires raku.")})
    library.env["GIT_TRACE"] = str(library.root.parent / "trace")
    assert "reindexed 1 skill" in library.guard("hook", "pre-commit").out
    assert "diff-index" in library.read("../trace") and "diff-files" not in library.read("../trace")


def test_one_broken_skill_is_reported_and_stops_nothing(library):
    library.put({KILN: "kiln, without frontmatter"})
    assert "skills/kiln is REGISTERED" in library.guard("skills", "index").err
    assert (library.search("kiln"), library.search("bowls")) == ([], ["wheel"])
    library.guard("skills", "fetch", "kiln", code=1)


def test_a_link_swapped_in_after_indexing_is_not_followed_out(library):
    library.guard("skills", "index")
    library.put({"../outside.md": library.read(KILN), KILN: Symlink("../../../outside.md")})
    library.guard("skills", "fetch", "kiln", code=1)


def test_fetches_lift_a_skill_for_similar_queries_only_and_by_at_most_half(library):
    def factor(query):
        return {
            hit["skill_id"]: hit["explain"]["usage_factor"]
            for hit in library.json("skills", "search", query, "--explain")
        }

    assert library.search("celadon glaze") == ["glazea", "glazeb"]
    library.guard("skills", "fetch", "glazeb")
    assert factor("celadon glaze") == {"glazeb": pytest.approx(1 + 0.5 / 3), "glazea": 1}
    library.guard("skills", "shell", stdin="fetch glazeb --context 'celadon glaze'\n" * 100)
    assert 1.45 < factor("glazes, celadon, green")["glazeb"] < 1.5
    assert factor("mixes")["glazeb"] == 1


def test_usage_and_registrations_outlive_a_ruined_index(library):
    library.at("../shelf").put({**skill_files(slip="Casts slip."), ".guard.yaml": "bad: config"})
    library.guard("skills", "register", "../shelf")
    library.guard("skills", "shell", stdin="search celadon\n" * 5 + "fetch glazeb\nuse glazeb\n")
    library.put({".git/guard/index.db": "rubbish" * 1000})
    assert [each["skill_id"] for each in library.json("skills", "graveyard")] == ["glazea"]
    assert library.json("skills", "stats")["events"] == {"SUGGESTED": 10, "FETCHED": 1, "USED": 1}
    assert (state(library, "glazeb"), library.search("slip")) == ("ACTIVE", ["slip"])
    assert (library.root / ".git/guard/usage.db").stat().st_mode & 0o777 == 0o600
    library.guard("skills", "unregister", "../shelf")
    assert library.search("slip") == []


def test_damaged_or_newer_usage_records_are_left_alone(library):
    library.search("kiln")
    path = library.root / ".git/guard/usage.db"
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 2")
    for content in (path.read_bytes(), b"rubbish" * 1000):
        path.write_bytes(content)
        assert "usage records" in library.guard("skills", "fetch", "kiln").err
        library.guard("skills", "use", "kiln", code=3)
        assert path.read_bytes() == content


def test_usage_records_of_version_1_open_whole(library):
    (library.root / ".git/guard").mkdir()
    with closing(sqlite3.connect(library.root / ".git/guard/usage.db")) as db:
        db.executescript((PROJECT / "tests/data/usage-v1.sql").read_text())
    assert library.json("skills", "stats")["events"] == {"SUGGESTED": 2, "FETCHED": 1, "USED": 1}
    assert library.search("celadon") == ["glazeb", "glazea"]


def test_usage_records_do_not_grow_without_bound(tmp_path, monkeypatch):
    monkeypatch.setattr(usage, "MAX_EVENTS", 10)
    records = usage.Usage(str(tmp_path / "usage"))
    row = Row("skills/kiln", source="", stat="", revision="r", files="", name="kiln")
    for number in range(50):
        records.fetched(row, "query", [f"word{number}"])
    assert (len(records.recent(100)), len(records.lessons("kiln"))) == (10, usage.MAX_LESSONS)
    assert records.tallies()["kiln"].fetched == 50


def test_a_named_index_works_from_anywhere_and_moves_with_its_library(folder):
    folder.put({KILN: skill_md(), "other/wheel/SKILL.md": skill_md("wheel", "Throws.")})
    folder.guard("skills", "search", "kiln", code=2)
    folder.guard("skills", "register", KILN, "--db", "lib.db")
    shutil.move(folder.root, folder.root.with_name("moved"))
    db = ("--db", "../moved/lib.db")
    elsewhere = folder.at("../elsewhere")
    assert elsewhere.json("skills", "index", *db)["skills"] == 1
    assert elsewhere.guard("skills", "fetch", "kiln", *db).out == skill_md()
    assert elsewhere.json("skills", "status", *db)["drift"] == []
    elsewhere.put({"../moved/lib.db.usage": "rubbish" * 100})
    assert elsewhere.json("skills", "index", *db)["skills"] == 1


def test_a_file_that_is_no_index_is_never_replaced(folder):
    folder.put({KILN: skill_md(), "notes.txt": "precious"})
    with closing(sqlite3.connect(folder.root / "app.db")) as db:
        db.execute("CREATE TABLE orders (id)")
    for name in ("notes.txt", "app.db"):
        before = (folder.root / name).read_bytes()
        for command in (["index", "skills"], ["index"], ["search", "kiln"]):
            folder.guard("skills", *command, "--db", name, code=2)
        assert (folder.root / name).read_bytes() == before


def test_deprecate_archive_and_restore(library):
    library.put({".claude/" + KILN: (original := library.read(KILN))})
    [before] = library.json("skills", "search", "firing")
    library.guard("skills", "deprecate", "kiln")
    [after] = library.json("skills", "search", "firing")
    assert (after["state"], after["score"]) == ("DEPRECATED", pytest.approx(before["score"] * 0.3, 1e-5))
    library.guard("skills", "archive", "kiln")
    assert (library.search("firing"), state(library, "firing", "--include-archived")) == ([], "ARCHIVED")
    library.guard("skills", "fetch", "kiln", code=1)
    library.guard("skills", "restore", "kiln")
    assert library.read(KILN) == library.read(".claude/" + KILN) == original


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "metadata:\n  status: archived\n"),
        ("metadata:  # ours\n    a: b\nx: y\n", "metadata:  # ours\n    status: archived\n    a: b\nx: y\n"),
        ("metadata: {a: b}\n", "metadata: {status: archived, a: b}\n"),
        ("metadata: {a: b, status: beta}\n", "metadata: {a: b, status: archived} # was: beta\n"),
        ("metadata: {}\n", "metadata: {status: archived}\n"),
        ("metadata:\n  status: 'beta'\n", "metadata:\n  status: archived # was: 'beta'\n"),
    ],
    ids=["no metadata", "other keys", "braces", "own status in braces", "empty braces", "own status"],
)
def test_a_status_is_the_smallest_edit_and_restore_undoes_it(before, after, newline):
    old, new = (skill_md(more=more).replace("\n", newline).encode() for more in (before, after))
    assert (with_status(old, "archived"), with_status(new, None)) == (new, old)


def test_a_restore_that_edits_nothing_admits_nothing(library):
    library.guard("skills", "index")
    library.put({KILN: skill_md(body="Changed.")})
    library.guard("skills", "restore", "kiln")
    library.guard("skills", "fetch", "kiln", code=1)


def test_a_status_is_not_set_through_an_alias():
    assert with_status(skill_md(more="metadata: &m\n  a: b\nother: *m\n").encode(), "archived") is None


def test_the_shell_shows_counts_and_survives_mistakes(library):
    done = library.guard("skills", "shell", stdin="nonsense\nfetch gone\nsearch a potter's wheel\nhelp\nquit\nstats\n")
    assert done.out.startswith("7 skills: 7 INDEXED") and "Throws bowls" in done.out and "graveyard" in done.out
    assert "no skill is named `gone`" in done.err


def test_the_shell_keeps_backslashes_and_hashes(library):
    done = library.guard("skills", "shell", stdin='fetch skills\\gone#1\nfetch "C:\\my skills\\"\n')
    assert "`skills\\gone#1`" in done.err and "`C:\\my skills\\`" in done.err


@pytest.mark.parametrize("target", [KILN, "docs/kiln.md"], ids=["to a skill", "to another file"])
def test_a_link_that_git_wrote_as_text_counts_as_what_it_leads_to(repo, target):
    repo.save({target: skill_md(), ".claude/" + KILN: Symlink("../../../" + target)})
    clone = repo.clone("-c", "core.symlinks=false")
    assert clone.json("skills", "index")["broken"] == []
    assert clone.guard("skills", "fetch", "kiln").out == skill_md()
    clone.put({target: skill_md(description="Fires raku.")})
    clone.guard("skills", "fetch", "kiln", code=1)
    assert ".claude/skills/kiln" in clone.json("skills", "index")["changed"]
    clone.guard("skills", "deprecate", "kiln")
    assert "deprecated" in clone.read(target)
    assert clone.read(".claude/" + KILN) == "../../../" + target


def imported(repo, *args):
    done = repo.call(sys.executable, "-X", "importtime", "-m", "guard", *args)
    return {line.rpartition("|")[2].strip() for line in done.err.splitlines()}


def test_a_search_loads_no_parser_and_no_snapshot(library):
    library.guard("skills", "index")
    loaded = imported(library, "skills", "search", "kiln")
    assert "guard.library.ranking" in loaded
    assert not loaded & {"yaml", "pyromark", "git", "tempfile", "guard.repo.snapshots.disk"}


def test_a_commit_loads_neither_search_nor_fetch(library):
    library.guard("skills", "index")
    library.add({KILN: skill_md(description="Fires raku.")})
    loaded = imported(library, "hook", "pre-commit")
    assert "guard.library.index.updating" in loaded
    assert not loaded & {"guard.library.ranking", "guard.library.query", "guard.library.fetching"}
