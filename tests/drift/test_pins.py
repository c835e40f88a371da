import pytest
from drift.helpers import drift_rules, messages
from support import KILN, Symlink, skill_md

VENDORED = "vendor/raku/SKILL.md"


@pytest.fixture
def vendored(repo):
    repo.add({KILN: skill_md(), VENDORED: skill_md("raku"), "vendor/raku/notes": Symlink("../../notes.md")})
    repo.add({"notes.md": "", ".guard.yaml": "exclude: [vendor/]\n"})
    repo.at("vendor").guard("skills", "lock", "--pin", ".")
    repo.lock()
    return repo


def pins(repo, *args):
    return repo.json("skills", "lock", *args)["pins"]


@pytest.mark.parametrize(
    ("files", "told"),
    [
        pytest.param({VENDORED: skill_md("raku", body="Edited.")}, "content", id="prose"),
        pytest.param({"notes.md": "edited"}, "files", id="what a link leads to"),
        pytest.param({"vendor/salt/SKILL.md": skill_md("salt")}, "is new", id="a new skill"),
    ],
)
def test_a_pin_holds_every_byte_although_excluded(vendored, files, told):
    vendored.add({KILN: skill_md(body="Not pinned."), **files})
    [message] = messages(vendored, "--staged")
    assert told in message


def test_dropping_a_pin_is_a_warning_and_widening_it_is_not(vendored):
    assert pins(vendored, "--unpin", "vendor/") == []
    vendored.git("add", "guard.lock")
    assert drift_rules(vendored, "--staged") == ["drift-lock-removed"]
    assert pins(vendored, "--pin", ".") == ["."]
    vendored.git("add", "guard.lock")
    assert drift_rules(vendored, "--staged") == []


def test_a_pin_written_by_hand_has_to_be_filled_in(vendored):
    vendored.add({"guard.lock": vendored.read("guard.lock").replace("pins:\n", 'pins:\n  - pin: "skills"\n')})
    assert drift_rules(vendored, "--staged") == ["drift-lock"]


@pytest.mark.parametrize("mess", ["markers", "deleted", "emptied"])
def test_the_pins_of_both_sides_outlive_a_conflict(vendored, mess):
    vendored.git("checkout", "-qb", "side")
    vendored.lock("--pin", "skills")
    vendored.git("checkout", "-q", "main")
    vendored.lock("--pin", KILN)
    vendored.git_fails("merge", "side")
    if mess == "deleted":
        (vendored.root / "guard.lock").unlink()
    if mess == "emptied":
        vendored.put({"guard.lock": ""})
    assert pins(vendored) == ["skills", "skills/kiln", "vendor"]


@pytest.mark.parametrize(
    ("args", "told"),
    [
        pytest.param(["--pin", "vendr"], "is none", id="a typo"),
        pytest.param(["--pin", "empty"], "no skill", id="no skill there"),
        pytest.param(["--pin", ".."], "outside", id="outside"),
        pytest.param(["--unpin", "vendor/raku"], "the pins are vendor", id="part of a pin"),
    ],
)
def test_a_pin_that_would_do_nothing_is_refused(vendored, args, told):
    (vendored.root / "empty").mkdir()
    assert told in vendored.guard("skills", "lock", *args, code=2).err
    assert vendored.git("status", "--porcelain") == ""
