from mutations import mutations
from support import skill_md

from guard.library.status_edit import with_status
from guard.skills.reading.frontmatter import SkillFile


def test_archiving_a_generated_skill_sets_its_status_and_keeps_its_body_or_is_refused():
    archived = 0
    for data in mutations(skill_md(more="metadata:\n  a: b\nallowed-tools: [Read]\n"), 2000):
        edited = with_status(data, "archived")
        if edited is None:
            continue
        archived += 1
        after = SkillFile(edited)
        assert (after.status, after.body) == ("archived", SkillFile(data).body), data
        restored = with_status(edited, None)
        assert restored is None or SkillFile(restored).status is None, data
    assert archived > 100
