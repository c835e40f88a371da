from contextlib import suppress

from mutations import mutations

from guard.core.errors import GuardError
from guard.drift import lock


def test_a_generated_lock_is_read_or_refused():
    accepted = 0
    for data in mutations('version: 1\n\n"a":\n  name: "a"\n  content: 1\n  description: 2\n  files: 3\n\n# end\n'):
        with suppress(GuardError):
            accepted += lock.parse(data) is not None
    assert 0 < accepted < 1500
