"""Git's directory is read-only, as in Codex's sandbox."""

import asyncio
import os
from contextlib import contextmanager

import pytest
from mcp import Client, StdioServerParameters
from support import KILN, skill_md

CHANGED = skill_md(description="Fires raku.")


@pytest.fixture
def guard(tool):
    """The command. Root writes anywhere, unless it gives up that right."""
    if os.geteuid() == 0:
        return [str(tool("setpriv")), "--bounding-set=-dac_override,-dac_read_search", "guard"]
    return ["guard"]


@pytest.fixture
def stale(repo, tmp_path):
    (tmp_path / "tmp").mkdir()
    repo.env["TMPDIR"] = str(tmp_path / "tmp")
    repo.save({KILN: skill_md()})
    repo.guard("skills", "index")
    repo.put({KILN: CHANGED})
    return repo


@contextmanager
def sandboxed(repo):
    repo.call("chmod", "-R", "a-w", ".git")
    try:
        yield
    finally:
        repo.call("chmod", "-R", "u+w", ".git")


def test_the_advice_for_a_stale_skill_works(stale, guard):
    with sandboxed(stale):
        assert "`guard skills index`" in stale.call(*guard, "skills", "fetch", "kiln", code=1).err
        assert "stands in" in stale.call(*guard, "skills", "index").err
        assert stale.call(*guard, "skills", "fetch", "kiln").out == CHANGED
        assert "Fires raku" in stale.call(*guard, "skills", "search", "raku").out
        stale.call(*guard, "skills", "status")
        stale.put({KILN: skill_md(description="Changed again.")})
        stale.call(*guard, "skills", "fetch", "kiln", code=1)


def test_the_stand_in_starts_from_the_index(stale, guard):
    with sandboxed(stale):
        assert "1 changed" in stale.call(*guard, "skills", "index").out


def test_a_missing_index_is_built_once(stale, guard):
    (stale.root / ".git/guard/index.db").unlink()
    with sandboxed(stale):
        assert "stands in" in stale.call(*guard, "skills", "search", "raku").err
        assert "stands in" not in stale.call(*guard, "skills", "search", "raku").err
        assert stale.call(*guard, "skills", "fetch", "kiln").out == CHANGED


def test_a_skill_can_be_used_and_deprecated(stale, guard):
    with sandboxed(stale):
        assert "not recorded" in stale.call(*guard, "skills", "use", "kiln").err
        stale.call(*guard, "skills", "use", "gone", code=1)
        assert "kiln is DEPRECATED" in stale.call(*guard, "skills", "deprecate", "kiln").out


def test_a_link_in_place_of_the_temporary_folder_is_not_followed(stale, guard, tmp_path):
    (tmp_path / "mine").mkdir(0o700)
    (tmp_path / f"tmp/guard-{os.getuid()}").symlink_to(tmp_path / "mine")
    with sandboxed(stale):
        assert "yours alone" in stale.call(*guard, "skills", "index", code=3).err
    assert not list((tmp_path / "mine").iterdir())


def test_the_stand_in_counts_only_in_the_sandbox_and_until_the_index_is_written(stale, guard):
    with sandboxed(stale):
        stale.call(*guard, "skills", "index")
    stale.guard("skills", "fetch", "kiln", code=1)
    stale.put({KILN: skill_md(description="Fires salt glaze.")})
    stale.guard("skills", "index")
    with sandboxed(stale):
        assert "salt" in stale.call(*guard, "skills", "fetch", "kiln").out


def test_a_temporary_folder_that_others_can_write_is_not_used(stale, guard, tmp_path):
    with sandboxed(stale):
        stale.call(*guard, "skills", "index")
        [folder] = (tmp_path / "tmp").iterdir()
        folder.chmod(0o777)
        stale.call(*guard, "skills", "fetch", "kiln", code=1)
        assert "yours alone" in stale.call(*guard, "skills", "index", code=3).err


def test_where_nothing_can_be_written_the_agent_is_told_how_to_go_on(stale, guard, tmp_path):
    (tmp_path / "tmp").chmod(0o500)
    with sandboxed(stale):
        assert "read its SKILL.md" in stale.call(*guard, "skills", "index", code=3).err


def test_the_advice_works_over_mcp(stale, guard):
    command, *args = *guard, "skills", "mcp"

    async def session():
        async with Client(StdioServerParameters(command=command, args=args, cwd=stale.root, env=stale.env)) as client:
            refused = await client.call_tool("skill_fetch", {"skill_id": "kiln"})
            assert refused.is_error and "call skill_index" in refused.content[0].text
            assert not (await client.call_tool("skill_index", {})).is_error
            assert (await client.call_tool("skill_fetch", {"skill_id": "kiln"})).content[0].text == CHANGED

    with sandboxed(stale):
        asyncio.run(session())
