import re

import pytest

from guard.config import reader
from guard.config.model import Config
from guard.core.errors import ConfigError
from guard.engine.guards import all_rules


def read(text):
    return reader.read(text.encode(), "config", all_rules)


REFUSED = {
    "a root in the home folder": ("scratch: {roots: [~/.notes]}", "not a folder's name"),
    "two roots as one": ("scratch: {roots: ['.a, .b']}", "not a folder's name"),
    "a root with brackets": ("scratch: {roots: ['[ab]']}", "not a folder's name"),
    "an unknown client": ("skills: {clients: [claude]}", "Did you mean `claude-code`?"),
    "an unknown tier": ("plans: {models: {claude: {cheap: haiku}}}", "unknown key `cheap`"),
    "a model that is an option": ("plans: {models: {codex: {economy: --yolo}}}", "not a model's name"),
    "a catalog outside": ("skills: {catalogs: [../README.md]}", "not a file's name"),
    "a policy that asks for nothing": ("skills: {policies: [{paths: [skills/]}]}", "asks for nothing"),
    "a policy key with no value": ("skills: {policies: [{tools: }]}", "`tools` has no value"),
    "no lines at all": ("skills: {policies: [{max-lines: 0}]}", "an integer from 1"),
}


@pytest.mark.parametrize(("text", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_slip_is_refused_with_its_place(text, cause):
    with pytest.raises(ConfigError, match=re.escape(cause)) as raised:
        read("\n" + text)
    assert raised.value.line == 2


def test_an_empty_list_is_not_the_default():
    assert read("skills: {catalogs: []}").catalogs == []
    assert read("skills: {catalogs: }").catalogs == Config().catalogs
    [policy] = read("skills: {policies: [{tools: []}]}").policies
    assert policy.tools == []
