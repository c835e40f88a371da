from contextlib import suppress

from mutations import mutations

from guard.config import reader
from guard.core.errors import GuardError
from guard.engine.guards import all_rules


def test_a_generated_config_is_read_or_refused():
    accepted = 0
    for data in mutations("exclude: ['a/[b]*']\nrules: {plan-id: off}\nskills: {mirrors: [[a, b]]}\n"):
        with suppress(GuardError):
            accepted += reader.read(data, "config", all_rules) is not None
    assert 0 < accepted < 1500
