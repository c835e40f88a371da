from mutations import mutations
from support import skill_md

from guard.core.edits import edited
from guard.core.source import Source
from guard.skills.examine import examine, examine_strictly
from guard.skills.reading.wording import uses


def test_generated_skills_never_crash_the_reader_and_a_fix_adds_no_fault():
    sample = skill_md(more="metadata:\n  a: b\nallowed-tools: [Read]\n", body="[a](b.md) é ![c][d]\n\n[d]: e\n")
    for data in mutations(sample, 2000):
        facts = examine(data)
        raised = facts.raised
        placed = raised + examine_strictly(data) + uses(data, facts.named)
        assert all(each.line >= 1 and each.column >= 1 for each in placed), data
        edits = [edit for each in raised for edit in each.edits]
        if edits:
            after = examine(edited(Source(data.decode()), edits).encode()).raised
            assert {each.rule_id for each in after} <= {each.rule_id for each in raised} | {"skill-name-format"}, data
