"""Which scripts a hook's command is sure to run."""

import pytest

from guard.plugins.shell import Script, scripts_run_by, words_of

DIRECT = [Script("a.sh", is_direct=True)]
GIVEN = [Script("a.sh", is_direct=False)]
COMMANDS = {
    "@/a.sh --fast": DIRECT,
    '"@"/a.sh': DIRECT,
    "$CLAUDE_PLUGIN_ROOT/a.sh": DIRECT,
    '"${CLAUDE_PLUGIN_ROOT:-.}/a.sh"': DIRECT,
    "HEAT=1 exec @/a.sh 2>/dev/null": DIRECT,
    "cat | @/a.sh; true": DIRECT,
    "cd @\n@/a.sh": DIRECT,
    "bash -c '@/a.sh now'": DIRECT,
    "/bin/bash -e @/a.sh @/out.sh": GIVEN,
    "source @/a.sh": GIVEN,
    "timeout 5 @/a.sh": DIRECT,
    "bash -o pipefail @/a.sh": GIVEN,
    "python3 -u @/bin/tool @/out": [Script("bin/tool", is_direct=False)],
    "sh $TOOL @/out": [],
    "uv run --project @/tools @/a.py": [Script("a.py", is_direct=False)],
    "node @/dist/index": [],
    "python3 -m tool @/a.py": [],
    "python3 theirs.py @/a.py": [],
    "echo @/a.sh > @/log.sh": [],
    "chmod +x @/a.sh && @/a.sh": [],
    "if test -f @/a.sh; then sh @/a.sh; fi": [],
    "@/bin/tool-$(uname)": [],
    "@/bin/$TOOL": [],
    "sh @/*.sh": [],
    "$CLAUDE_PLUGIN_ROOTS/a.sh": [],
    "./a.sh": [],
    "@/a.sh 'unclosed": [],
    "": [],
}


@pytest.mark.parametrize(("command", "scripts"), COMMANDS.items(), ids=list(COMMANDS))
def test_scripts(command, scripts):
    assert list(scripts_run_by(words_of(command.replace("@", "${CLAUDE_PLUGIN_ROOT}")))) == scripts
