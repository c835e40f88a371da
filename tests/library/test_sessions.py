import json

import pytest
from support import skill_files, skill_md

from guard.library.sessions import names_skill


@pytest.fixture
def library(repo):
    """Three skills, whose bodies hold the words of small talk."""
    descriptions = {
        "kiln": "Schedules a kiln firing.",
        "glaze": "Mixes a celadon glaze.",
        "wheel": "Throws bowls on a wheel.",
    }
    body = "Do it slowly. Thanks to the heat it looks good, so go ahead and try again if it cracks.\n"
    repo.save({f"skills/{name}/SKILL.md": skill_md(name, text, body=body) for name, text in descriptions.items()})
    return repo


def suggested(repo, prompt):
    return [hit["skill_id"] for hit in repo.json("skills", "event", "session-start", stdin=prompt)]


@pytest.mark.parametrize("as_json", [False, True], ids=["text", "JSON"])
def test_a_session_from_the_prompt_to_its_end(library, as_json):
    def send(kind, key, text):
        if as_json:
            text = json.dumps({"session_id": "s1", key: text})
        return library.guard("skills", "event", kind, stdin=text).out

    assert "- kiln: Schedules" in send("session-start", "prompt", "Schedule a firing, then mix celadon")
    reply = "I used `kiln` and `wheel`, not `glaze-2`."
    assert send("skill-mention", "last_assistant_message", reply) == "Recorded a use of kiln.\n"
    library.put(skill_files(wheel="Changed."))
    assert "2 skills suggested, 0 skills fetched, 1 skill used, 1 skill reindexed" in send("session-end", "reason", "")
    assert send("skill-mention", "message", "`kiln`") == ""


@pytest.mark.parametrize("prompt", ["thanks", "do it", "looks good, go ahead", "try again"])
def test_small_talk_gets_no_suggestion_although_a_search_by_hand_has_hits(library, prompt):
    assert suggested(library, prompt) == []
    assert library.json("skills", "stats")["events"]["SUGGESTED"] == 0
    assert library.search(prompt)


def test_everyday_words_do_not_add_up_to_a_suggestion(library):
    library.put(skill_files(review="Use it when the work is finally done and you think that everything looks right."))
    chat = "I think everything looks right, so the work is finally done. Thanks, and see you tomorrow!"
    assert library.search(chat)[0] == "review"
    assert suggested(library, chat) == []
    assert suggested(library, chat + " Oh, and schedule a kiln firing.") == ["kiln"]


def test_a_library_of_three_still_suggests_and_only_what_fits(library):
    assert suggested(library, "Thanks! Now throw some bowls") == ["wheel"]


def test_a_deprecated_skill_is_suggested_on_its_relevance(library):
    library.guard("skills", "deprecate", "wheel")
    assert suggested(library, "throw some bowls") == ["wheel"]


@pytest.mark.parametrize(
    ("skill_id", "reply"),
    [
        ("fix", "I loaded `fix`."),
        ("fix", "Following the Fix skill, I began."),
        ("fix", 'I used the "fix" skill.'),
        ("fix", "Skill(fix) says so."),
        ("fix", "There is a skill called fix."),
        ("fix", "Run /fix next time."),
        ("fix", "$fix helped."),
        ("fix", "I ran guard skills fetch fix first."),
        ("fix", "See skills/fix/SKILL.md."),
        ("seed-sorter", "As seed-sorter says, sort by month."),
        ("follow-up", "That takes a follow-up skill."),
    ],
)
def test_a_reply_names_a_skill(skill_id, reply):
    assert names_skill(reply, skill_id)


@pytest.mark.parametrize(
    ("skill_id", "reply"),
    [
        ("fix", "I will fix the import."),
        ("fix", "No skill. Fix it by hand."),
        ("fix", "It takes skill to fix that."),
        ("fix", "Run `ruff --fix` on it."),
        ("docs", "It is in /docs/index.md and src/docs."),
        ("review", "The code-review skill did that."),
        ("follow-up", "I will send a follow-up."),
        ("seed-sorter", "That was seed-sorter-2."),
    ],
)
def test_an_ordinary_word_names_no_skill(skill_id, reply):
    assert not names_skill(reply, skill_id)
