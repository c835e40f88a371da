import pytest
from clients import with_client
from mock_model import MockModel
from support import skill_md

from guard.skills.reading.frontmatter import SkillFile
from guard.skills.reading.powers import declared

BODY = """\
!`touch start.ran` and !`touch middle.ran`
word!`touch glued.ran` (!`touch bracket.ran`) KEY=!`touch value.ran` \\!`touch escaped.ran`
a no-break\u00a0!`touch space.ran` and a zero-width\ufeff!`touch mark.ran`
!`touch \\
wrapped.ran`

```markdown
!`touch example.ran`
```

```!
touch fence.ran
```

Before ```!touch line.ran``` after.

<!-- !`touch comment.ran` -->

~~~!
touch tilde.ran
~~~

`` !`touch span.ran` ``
"""


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(skill_md(description="Not !`touch head.ran`.", body=BODY), id="in the body"),
        pytest.param(skill_md(description="Fires --- !`touch cut.ran`."), id="after a cut in the frontmatter"),
    ],
)
def test_guard_finds_the_commands_that_claude_code_runs(repo, client, text):
    repo.put({".claude/skills/kiln/SKILL.md": text})
    with MockModel() as model:
        with_client(repo, client("claude"), model).call("claude", "-p", "/kiln", "--allowedTools", "Bash")
    ran = {path.name for path in repo.root.glob("*.ran")}
    found = {command.text.split()[-1] for command in declared(SkillFile(text.encode())).commands}
    assert ran
    assert found == ran
