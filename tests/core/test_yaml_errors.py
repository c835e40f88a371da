import pytest

from guard.core import yamlfile
from guard.core.source import Source, UnreadableError

SLIPS = {
    "a pattern that starts with a star": ("a: 1\nowns: [**/x.py]\n", "read as an alias", 2),
    "braces in a list": ("owns: [src/{a,b}/x]\n", "needs quotes", 1),
    "brackets in a list": ("owns: [app/[id]/]\n", "needs quotes", 1),
    "a Windows path": ('a: "C:\\users"\n', "backslash", 1),
    "a tab": ("a:\n\tb: 1\n", "tab", 2),
    "an unclosed quote": ('a: 1\nb: "x\nc: 2\n', "quoted scalar", 2),
}


@pytest.mark.parametrize(("text", "cause", "line"), SLIPS.values(), ids=SLIPS)
def test_a_slip_is_named_at_its_line(text, cause, line):
    with pytest.raises(UnreadableError, match=cause) as raised:
        yamlfile.load(Source(text))
    assert raised.value.line == line
