from mutations import mutations
from support import skill_md

from guard.core.edits import Edit, edited
from guard.core.source import Source
from guard.skills.examine import examine


def test_generated_skills_never_crash_the_reader_and_a_fix_adds_no_fault():
    sample = skill_md(more="metadata:\n  a: b\nallowed-tools: [Read]\n", body="[a](b.md) é ![c][d]\n\n[d]: e\n")
    for data in mutations(sample, 4000):
        raised = examine(data).raised
        assert all(line >= 1 and column >= 1 for _, _, _, line, column, *_ in raised), data
        if edits := [Edit(*edit) for *_, edits, _ in raised for edit in edits]:
            after = examine(edited(Source(data.decode()), edits).encode()).raised
            assert {each[0] for each in after} <= {each[0] for each in raised} | {"skill-name-format"}, data
