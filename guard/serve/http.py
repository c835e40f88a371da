"""HTTP on loopback."""

import json
import re
import socket
from collections.abc import Awaitable, Callable, Mapping

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from guard import __version__
from guard.core.console import warn
from guard.core.errors import GuardError, RefusedError, UsageError, reason
from guard.library.errors import StaleError, UnknownSkillError
from guard.library.library import MAX_TOP, MIN_SEARCHES, TOP, Library

_ADDRESS = "127.0.0.1"
_LOCAL = r"(?i)(localhost|127\.0\.0\.1|\[::1\])(:\d+)?"
_STATUS: dict[type, int] = {UsageError: 400, UnknownSkillError: 404, RefusedError: 409, StaleError: 409}
_HEADERS = {"X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"}

Parameters = Mapping[str, str]


def _json(value: object, status: int = 200) -> Response:
    return Response(json.dumps(value), status, _HEADERS, "application/json")


def _required(query: Parameters, name: str) -> str:
    if name not in query:
        raise UsageError(f"the parameter `{name}` is missing")
    return query[name]


def _number(query: Parameters, name: str, default: int, least: int, most: int) -> int:
    text = query.get(name, str(default))
    if not re.fullmatch("[0-9]{1,9}", text) or not least <= int(text) <= most:
        raise UsageError(f"`{name}` must be an integer from {least} to {most}")
    return int(text)


def _flag(query: Parameters, name: str) -> bool:
    return query.get(name, "").lower() in ("1", "true")


def _endpoint(answer: Callable[[Parameters], object]) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        # A web page can reach loopback: under its own name by DNS rebinding, or blindly, which would skew the usage.
        headers = request.headers
        if not re.fullmatch(_LOCAL, headers.get("host", "")) or headers.get("sec-fetch-site") == "cross-site":
            return _json({"error": "only requests from this machine, to localhost, are answered"}, 403)
        try:
            value = answer(request.query_params)
        except (GuardError, OSError) as error:
            return _json({"error": reason(error)}, _STATUS.get(type(error), 500))
        if isinstance(value, str):
            return Response(value, 200, _HEADERS, "text/plain")
        return _json(value)

    return endpoint


def build(library: Library) -> Starlette:
    def search(query: Parameters) -> object:
        top = _number(query, "top", TOP, 1, MAX_TOP)
        hits = library.search(_required(query, "q"), top, _flag(query, "include_archived"))
        return [hit.to_json(_flag(query, "explain")) for hit in hits]

    def fetch(query: Parameters) -> str:
        archived = _flag(query, "include_archived")
        return library.fetch(_required(query, "id"), query.get("revision"), archived, query.get("context", "")).content

    def graveyard(query: Parameters) -> object:
        min_searches = _number(query, "min_searches", MIN_SEARCHES, 0, 10**9 - 1)
        return [skill._asdict() for skill in library.graveyard(min_searches)]

    answers: dict[str, Callable[[Parameters], object]] = {
        "/health": lambda _: {"status": "ok", "version": __version__},
        "/stats": lambda _: library.stats().to_json(),
        "/graveyard": graveyard,
        "/search": search,
        "/fetch": fetch,
    }
    app = Starlette(routes=[Route(path, _endpoint(answer)) for path, answer in answers.items()])
    app.router.redirect_slashes = False  # a redirect would echo a foreign Host
    return app


def run(library: Library, port: int) -> None:
    try:
        listener = socket.create_server((_ADDRESS, port))
    except OSError as error:
        raise GuardError(f"cannot listen on port {port}: {reason(error)}") from None
    # asyncio sets this only on sockets that it made; without it each answer on a kept connection waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    library.build_if_missing()  # now, and not during the first request
    warn(f"serving on http://{_ADDRESS}:{listener.getsockname()[1]}")
    uvicorn.Server(uvicorn.Config(build(library), log_level="warning", lifespan="off")).run([listener])
