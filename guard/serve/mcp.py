"""MCP tools. They are coroutines so that the SDK calls them one at a time, on one thread."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from guard import __version__
from guard.core.errors import GuardError
from guard.library.errors import StaleError
from guard.library.library import MAX_TOP, MIN_SEARCHES, TOP, Library
from guard.library.records import Json

_INSTRUCTIONS = "A library of skills. Call skill_search with the task, then skill_fetch for the one skill that fits."
_READ_ONLY = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_HARMLESS = ToolAnnotations(destructive_hint=False, idempotent_hint=True, open_world_hint=False)


@contextmanager
def _as_tool_error() -> Iterator[None]:
    """The SDK shows the model the text of a ToolError only."""
    try:
        yield
    except StaleError as error:
        raise ToolError(str(StaleError(error.name, remedy="call skill_index, then fetch it again"))) from None
    except GuardError as error:
        raise ToolError(str(error)) from None


def build(library: Library) -> MCPServer:
    server = MCPServer("guard", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")
    tool = server.tool(annotations=_READ_ONLY)

    @tool
    async def skill_search(
        query: str, top: Annotated[int, Field(ge=1, le=MAX_TOP)] = TOP, include_archived: bool = False
    ) -> list[Json]:
        """Find skills for a task, best first. Takes a whole prompt or keywords, and returns no bodies."""
        with _as_tool_error():
            return [hit.to_json() for hit in library.search(query, top, include_archived)]

    @server.tool(annotations=_READ_ONLY, structured_output=False)
    async def skill_fetch(
        skill_id: str, revision: str | None = None, include_archived: bool = False, context: str = ""
    ) -> str:
        """Load one skill by its id, or by its path if the hit is ambiguous. Pass your query as `context`."""
        with _as_tool_error():
            return library.fetch(skill_id, revision, include_archived, context).content

    @server.tool(annotations=_HARMLESS)
    async def skill_index() -> Json:
        """Bring the index up to date with the disk, so that a new or STALE skill can be fetched. Changes no skill."""
        with _as_tool_error():
            return library.index().to_json()

    @tool
    async def skill_stats() -> Json:
        """Count the skills by state, and list recent events."""
        with _as_tool_error():
            return library.stats().to_json()

    @tool
    async def skill_graveyard(min_searches: int = MIN_SEARCHES) -> list[Json]:
        """List skills that are often suggested and almost never fetched."""
        with _as_tool_error():
            return [skill._asdict() for skill in library.graveyard(min_searches)]

    return server
