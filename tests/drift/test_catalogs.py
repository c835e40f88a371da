import pytest
from drift.helpers import drift_rules, messages
from support import KILN, skill_files, skill_md

EMPTY = "# Pots\n\n<!-- guard: catalog -->\n<!-- guard: end -->\n\nBye"


@pytest.fixture
def listed(repo):
    repo.put({"README.md": EMPTY, KILN: skill_md(), **skill_files(glaze="Mixes glaze.")})
    repo.guard("skills", "sync")
    repo.git("add", "-A")
    repo.save()
    return repo


def rows(repo, file="README.md"):
    return [line for line in repo.read(file).splitlines() if line.startswith("| [")]


@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("\ufeff", "\r\n")], ids=["plain", "as Notepad saves it"])
def test_sync_writes_the_table_and_nothing_else(repo, start, end):
    repo.put({"README.md": start + EMPTY.replace("\n", end), KILN: skill_md()})
    assert drift_rules(repo) == ["drift-catalog"]
    repo.guard("skills", "sync")
    table = (
        f"\n| Skill | Description |\n| --- | --- |\n| [kiln]({KILN}) | Schedules a kiln firing. |\n\n<!-- guard: end"
    )
    assert repo.read("README.md") == start + EMPTY.replace("<!-- guard: end", table).replace("\n", end)
    assert drift_rules(repo) == []


def test_a_skills_text_stays_text(repo):
    description = "|\n  a | *b* `c`\n  <!-- guard: end --> [d](https://e.example)"
    repo.put({"README.md": EMPTY, "skills/a (b)/SKILL.md": skill_md("x]y", description)})
    repo.guard("skills", "sync")
    assert rows(repo) == [
        r"| [x\]y](skills/a%20%28b%29/SKILL.md) "
        r"| a \| \*b\* \`c\` &lt;!-- guard: end --&gt; \[d\](https\://e.example) |"
    ]
    assert drift_rules(repo) == []


@pytest.mark.parametrize("narrowed", ["skills/", "../skills"], ids=["from the root", "from the file"])
def test_a_folder_narrows_it_and_links_start_at_the_file(repo, narrowed):
    repo.put({".guard.yaml": "skills: {catalogs: [docs/all.md]}\n", KILN: skill_md(), "other/SKILL.md": skill_md()})
    repo.put({"docs/all.md": EMPTY.replace("catalog", f"catalog {narrowed}")})
    repo.guard("skills", "sync")
    assert rows(repo, "docs/all.md") == [f"| [kiln](../{KILN}) | Schedules a kiln firing. |"]


def test_a_mirror_is_synced_first_and_listed_once(repo):
    repo.put({"README.md": EMPTY, ".guard.yaml": "skills: {mirrors: [[first, skills]]}\n", KILN: skill_md()})
    repo.guard("skills", "sync")
    assert rows(repo) == ["| [kiln](first/kiln/SKILL.md) | Schedules a kiln firing. |"]
    assert drift_rules(repo) == []


@pytest.mark.parametrize(
    ("command", "told"),
    [
        pytest.param("cp -r skills/kiln skills/oven", "lacks skills/oven", id="added"),
        pytest.param("rm -r skills/kiln", "should no longer list skills/kiln", id="removed"),
        pytest.param("sed -i.bak s/Mixes/Stirs/ skills/glaze/SKILL.md", "old row for skills/glaze", id="reworded"),
        pytest.param("sed -i.bak s/Mixes/Stirs/ README.md", "old row for skills/glaze", id="row edited"),
        pytest.param("echo 'exclude: [kiln]' > .guard.yaml", "should no longer list skills/kiln", id="excluded"),
    ],
)
def test_a_change_is_told_which_rows_it_outdates(listed, command, told):
    listed.call("sh", "-c", f"{command} && git add -A")
    [message] = messages(listed, "--staged")
    assert told in message


def test_an_old_row_blocks_no_other_edit(listed):
    listed.save({KILN: skill_md(description="Fires.")})
    listed.add({KILN: skill_md(description="Fires.", body="Prose."), "README.md": listed.read("README.md") + "!"})
    assert drift_rules(listed, "--staged") == drift_rules(listed, KILN) == []
    assert drift_rules(listed) == drift_rules(listed, "README.md") == ["drift-catalog"]


def test_a_formatted_table_is_left_alone(listed):
    padded = listed.read("README.md").replace(" |", "    |").replace("| ---", "| :--------")
    listed.put({"README.md": padded})
    assert (drift_rules(listed), listed.json("skills", "sync")["catalogs"]) == ([], [])


def test_the_comments_in_a_fence_are_an_example(repo):
    repo.put({"README.md": f"````md\n```\n{EMPTY}\n````\n", KILN: skill_md()})
    assert drift_rules(repo) == []


@pytest.mark.parametrize(
    ("text", "told"),
    [
        pytest.param(EMPTY.replace("<!-- guard: end -->", ""), "never closed", id="unclosed"),
        pytest.param(EMPTY.replace("-->\n<", "-->\nMy notes.\n<"), "git does not have", id="unsaved prose"),
        pytest.param(
            EMPTY.replace("-->\n<", "-->\n| [raku](https://x.example/SKILL.md) | Theirs. |\n<"),
            "git does not have",
            id="an unsaved row about something else",
        ),
    ],
)
def test_sync_deletes_nobodys_text(listed, text, told):
    listed.put({"README.md": text})
    assert drift_rules(listed) == ["drift-catalog"]
    assert told in listed.guard("skills", "sync", code=1).all
    assert listed.read("README.md") == text


def test_a_catalog_and_the_lock_count_as_checked(listed):
    listed.lock()
    assert "2 other files" in listed.guard("check", "README.md", "guard.lock").out


def test_a_change_is_told_of_a_mirror_that_is_to_be_listed_in_its_place(repo):
    config = "skills: {mirrors: [[a, b]]}\nrules: {drift-mirror: off}\n"
    readme = "<!-- guard: catalog -->\n<!-- guard: end -->\n"
    repo.save(
        {"a/kiln/SKILL.md": skill_md(), "b/kiln/SKILL.md": skill_md(), ".guard.yaml": config, "README.md": readme}
    )
    repo.guard("skills", "sync")
    repo.git("commit", "-qam", "Sync")
    repo.git("rm", "-rq", "a")
    [finding] = [each for each in repo.findings("--staged") if each["rule"] == "drift-catalog"]
    assert "lacks b/kiln; should no longer list a/kiln" in finding["message"]


def test_sets_of_mirrors_that_share_a_folder_are_listed_once(repo):
    config = "skills: {mirrors: [[a, b], [c, b]]}\n"
    copies = {f"{root}/kiln/SKILL.md": skill_md() for root in "abc"}
    repo.save({**copies, ".guard.yaml": config, "README.md": "<!-- guard: catalog -->\n<!-- guard: end -->\n"})
    repo.guard("skills", "sync")
    assert repo.read("README.md").count("[kiln]") == 1
    assert repo.rules() == []
