from contextlib import suppress

import pytest
from mutations import mutations
from support import PROJECT

from guard.core.errors import GuardError
from guard.drift.locking.reading import Lock, pins_in


@pytest.mark.parametrize("sample", ["lock-v1", "lock-v2"])
def test_a_generated_lock_is_read_or_refused(sample):
    accepted = 0
    for data in mutations((PROJECT / "tests/data" / sample).read_text()):
        pins_in(data)
        with suppress(GuardError):
            lock = Lock(data)
            for folder in lock.blocks:
                lock.record(folder)
            accepted += 1
    assert 0 < accepted < 1500
