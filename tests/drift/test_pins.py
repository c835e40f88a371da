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


@pytest.mark.parametrize("command", ["merge", "rebase"])
@pytest.mark.parametrize(
    "mess",
    [
        pytest.param("true", id="markers"),
        pytest.param("git rm -q guard.lock", id="deleted"),
        pytest.param(": > guard.lock", id="emptied"),
        pytest.param("git checkout --theirs guard.lock", id="their file"),
        pytest.param("git checkout --ours guard.lock && git add guard.lock", id="our file, staged"),
    ],
)
def test_the_pins_of_both_sides_outlive_a_conflict(vendored, command, mess):
    vendored.git("checkout", "-qb", "side")
    vendored.lock("--pin", "skills")
    vendored.git("checkout", "-q", "main")
    vendored.lock("--pin", KILN)
    vendored.git_fails(command, "side")
    vendored.call("sh", "-c", mess)
    assert pins(vendored) == ["skills", "skills/kiln", "vendor"]


def test_a_conflict_does_not_bring_back_a_pin_that_one_side_took_off(vendored):
    vendored.git("checkout", "-qb", "side")
    vendored.lock("--unpin", "vendor")
    vendored.git("checkout", "-q", "main")
    vendored.add({VENDORED: skill_md("raku", body="Edited.")})
    vendored.lock()
    vendored.git_fails("merge", "side")
    assert pins(vendored) == []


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
