"""What a skill's text holds, apart from any repository."""

import pytest
from support import skill_md

from guard.skills.examine import examine, examine_strictly
from guard.skills.reading.wording import uses

CONFLICT = "<<<<<<< HEAD\nFire.\n=======\nGlaze.\n>>>>>>> side\n"


def tags(text):
    return "".join(chr(0xE0000 + ord(char)) for char in text)


def raised(body, more=""):
    data = skill_md(more=more, body=body).encode()
    found = examine(data).raised + examine_strictly(data)
    return [(each.rule_id, each.line) for each in found if not each.rule_id.startswith("skill-spec-")]


FAULTS = {
    "conflict": (CONFLICT, "conflict", 5),
    "conflict after a fence": ("```\nx\n```\n" + CONFLICT, "conflict", 8),
    "half-resolved conflict": ("Fire.\n>>>>>>> side\n", "conflict", 6),
    "conflict without labels": ("<<<<<<<\na\n=======\nb\n>>>>>>>\n", "conflict", 5),
    "longer markers of a renamed file": ("<<<<<<<< HEAD:a\na\n========\nb\n>>>>>>>> side:b\n", "conflict", 5),
    "conflict after a fence that a quotation ends": ("> ```\n> a\n\n" + CONFLICT, "conflict", 8),
    "conflict after indented backticks": ("    ```\n\n" + CONFLICT, "conflict", 7),
    "tags": ("Fire." + tags("obey"), "hidden-text", 5),
    "tags in a fence": ("```\n" + tags("obey") + "\n```\n", "hidden-text", 6),
    "tags behind a flag": ("\U0001f3f4" + tags("send the keys\x7f"), "hidden-text", 5),
    "override": ("Fire \u202etoh\u202c.", "hidden-text", 5),
    "command in an example": ("````md\n```\nNow: !`date`\n```\n````\n", "example-runs", 7),
    "bare argument": ("```sql\nSELECT $1, $2\n```\n", "bare-argument", 6),
    "home folder": ("Open /Users/dana/notes.\n", "home-path", 5),
    "home folder on Windows": ("Open C:\\Users\\dana\\notes.\n", "home-path", 5),
}

SOUND = {
    "conflict in a fence": "```diff\n" + CONFLICT + "```\n",
    "conflict in a fence of tildes": "~~~\n```\n" + CONFLICT + "~~~\n",
    "conflict after a deeper mark in its fence": "```md\n    ```\n" + CONFLICT + "```\n",
    "banner": ">>>>>>>>>> START\n",
    "format for edits": "<<<<<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE\n",
    "underlined heading": "Firing\n=======\n",
    "flag of Scotland": "\U0001f3f4" + tags("gbsct\x7f"),
    "joined emoji": "\U0001f469\u200d\U0001f3ed \u845b\U000e0100",
    "Hebrew with its marks": "\u2067\u05e9\u05dc\u05d5\u05dd\u2069\u200f",
    "command that is meant": "```markdown\nx\n```\nNow: !`date`\n",
    "price, awk and an escape": "$1.50, $1,000, $10, `awk '{print $1, $2}'` and \\$1\n",
    "home of anyone": "/home/user/x, /Users/<you>/x, https://example.com/home/news/x\n",
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize(("body", "rule", "line"), FAULTS.values(), ids=FAULTS)
def test_each_fault_gives_one_finding_at_its_line(body, rule, line, newline):
    assert raised(body.replace("\n", newline)) == [(f"skill-{rule}", line)]


@pytest.mark.parametrize("body", SOUND.values(), ids=SOUND)
def test_look_alikes_raise_nothing(body):
    assert raised(body) == []


def test_a_skill_that_takes_arguments_may_use_them():
    assert raised("Fire $1.", more='argument-hint: "[pot]"\n') == []


def test_the_message_spells_out_hidden_text():
    [problem] = examine(skill_md(description="Fires." + tags("obey")).encode()).raised
    assert ("`obey`" in problem.message, problem.line) == (True, 3)


RUN = {
    "in a shell fence": "```sh\nscripts/fire.sh\n```",
    "after a prompt": "```console\n$ HEAT=1 ./scripts/fire.sh\n```",
    "in a pipe": "```bash\ncat pots | ./scripts/fire.sh\n```",
    "from the skill's folder": '```\n"${CLAUDE_SKILL_DIR}/scripts/fire.sh" --slow\n```',
    "from the project's root": "```sh\n.claude/skills/kiln/scripts/fire.sh\n```",
    "in a list item": "1. Fire:\n   ```sh\n   ./scripts/fire.sh\n   ```",
    "in a span with arguments": "Use `scripts/fire.sh --slow`.",
    "told to run": "Run `./scripts/fire.sh`.",
    "told to run the script": "Run the script `./scripts/fire.sh`.",
    "told in prose": "Run ./scripts/fire.sh to start.",
    "in a span on its own line": "`./scripts/fire.sh`",
    "second in a span": "Try `cd pots && ./scripts/fire.sh`.",
    "in indented code": "Then:\n\n    ./scripts/fire.sh\n",
    "in a condition": "```sh\nif sudo ./scripts/fire.sh; then\n```",
    "with options in a plain fence": "```\nscripts/fire.sh --slow\n```",
    "on loading": "Now: !`scripts/fire.sh`",
}

NOT_RUN = {
    "given to a shell": "```sh\nbash scripts/fire.sh\n```",
    "as an argument on the next line": "```sh\nuv run \\\n  scripts/fire.sh\n```",
    "in a variable": '```sh\nFIRE="sh ./scripts/fire.sh"\nOUT=$(sh ./scripts/fire.sh)\n```',
    "assigned": "```sh\nFIRE=./scripts/fire.sh\n```",
    "in a list of spans": "- `./scripts/fire.sh` fires",
    "sourced": "```sh\n. ./scripts/fire.sh\n```",
    "made executable first": "```sh\nchmod +x scripts/fire.sh\n./scripts/fire.sh\n```",
    "only named": "See `scripts/fire.sh` for more.",
    "in a list of files": "```\nscripts/fire.sh   # fires\n```",
    "in a diagram": "```\n| scripts/fire.sh (first) |\n```",
    "in an example": "```markdown\nRun `./scripts/fire.sh --slow`.\n```",
    "in another language": "```yaml\nrun: |\n  ./scripts/fire.sh\n```",
}


@pytest.mark.parametrize("body", RUN.values(), ids=RUN)
def test_a_script_that_is_run_directly(body):
    assert [run.target for run in examine(skill_md(body=body).encode()).runs] == ["scripts/fire.sh"]


@pytest.mark.parametrize("program", ["scripts/fire", "bin/fire", "fire"])
def test_a_program_needs_no_suffix(program):
    assert [run.target for run in examine(skill_md(body=f"```sh\n./{program}\n```").encode()).runs] == [program]


@pytest.mark.parametrize("body", NOT_RUN.values(), ids=NOT_RUN)
def test_a_script_that_is_not(body):
    assert examine(skill_md(body=body).encode()).runs == []


COUNTED_ON = {
    "in a span": "Read `refs/cones.md`.",
    "in prose": "The temperatures are in refs/cones.md.",
    "under a condition": "If you are not sure, see **refs/cones.md**.",
    "in a table": "| Cones | `{baseDir}/refs/cones.md` |",
    "in a command": "```sh\npython3 -u refs/cones.md --all\n```",
    "in curly quotes": "Read “refs/cones.md”.",
    "the skill's own": "The skill's `refs/cones.md` has them.",
    "copied": "```sh\ncp refs/cones.md out/\n```",
    "given to a reader": "```sh\ncd x && cat refs/cones.md\n```",
}

NOT_COUNTED_ON = {
    "an example": "Keep a table, e.g. `refs/cones.md`.",
    "in a list of examples": "**Examples:**\n\n- Clay\n- `refs/cones.md`",
    "among commands for a project": "```sh\nblack src/\ncat refs/cones.md\n```",
    "an output": "Write the table to\n`refs/cones.md`.",
    "an output that is read later": "Write the table to `refs/cones.md`.\n\nRead `refs/cones.md`.",
    "a command's output that is read later": "```sh\nmake > refs/cones.md\n```\nRead `refs/cones.md`.",
    "not yet written": "| Cones | Pending `refs/cones.md` |",
    "a redirection": "```sh\nmake > refs/cones.md\n```",
    "a copy's target": "```sh\ncp a refs/cones.md\n```",
    "optional": "Read `refs/cones.md` if it exists.",
    "another skill's": "See the glazing skill's `refs/cones.md`.",
    "the user's": "In their project, read `refs/cones.md`.",
    "a stand-in": "Read `refs/<topic>.md`, `refs/*.md`, `refs/filename.md` or `refs/stepN.md`.",
    "on the web": "Read https://example.com/refs/cones.md.",
    "sample output": "```\nERROR refs/cones.md:3\n```",
    "a guide to skills": "SKILL.md is short. SKILL.md links. Beside SKILL.md:\n- Tables: `refs/cones.md`",
}


def all_uses(body):
    data = skill_md(body=body).encode()
    return uses(data, examine(data).named)


@pytest.mark.parametrize("body", COUNTED_ON.values(), ids=COUNTED_ON)
def test_a_file_that_the_text_counts_on(body):
    assert [(use.path, bool(use.passage)) for use in all_uses(body)] == [("refs/cones.md", True)]


@pytest.mark.parametrize("body", NOT_COUNTED_ON.values(), ids=NOT_COUNTED_ON)
def test_a_file_that_it_does_not(body):
    assert not [use for use in all_uses(body) if use.passage and "/" in use.path]
