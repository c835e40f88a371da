"""A scripted model on loopback, which speaks as much of the Messages and Responses APIs as the two clients need.

A script is a list of steps. A request gets the step that follows the tool calls which it already holds, so any number
of conversations can go on at once. Past its script the model answers with the text "Done.".
"""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

CACHED, OUTPUT = 100, 30  # of the tokens that each step bills


class Call(NamedTuple):
    """The model calls a tool. Text as `input` is for one of Codex's free-form tools, such as `apply_patch`."""

    tool: str
    input: dict | str
    tokens: int = 1000
    namespace: str | None = None  # Codex groups some tools


class Answer(NamedTuple):
    """The model ends with text, or with the structured reply that the client asked for."""

    value: dict | str
    tokens: int = 1000


class Refusal(NamedTuple):
    """The API answers with an error."""

    message: str
    status: int = 400


class MockModel:
    """Use it in a `with`. It is also the clients' proxy, and so notes and refuses whatever is meant for elsewhere."""

    def __init__(self, *steps):
        self.requests = []  # the body of each request for a completion
        self.billed = 0
        self.strays = []  # addresses other than its own that a client asked for
        self._scripts = [("", steps)]
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def script(self, *steps, when=""):
        """For the conversations in which the user says `when`. A later script comes before an earlier one."""
        self._scripts.insert(0, (when, steps))

    def heard(self, text):
        """Whether any request held this text."""
        return any(json.dumps(text)[1:-1] in json.dumps(request) for request in self.requests)

    def next_step(self, request, said, calls_made):
        steps = next(steps for when, steps in self._scripts if when in said)
        step = Answer("Done.")
        if request.get("tools") and calls_made < len(steps):
            step = steps[calls_made]
        with self._lock:
            self.requests.append(request)
            if not isinstance(step, Refusal):
                self.billed += step.tokens
        return step


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_CONNECT(self):
        if not self.path.startswith("/"):
            self.server.model.strays.append(self.path)
        self.send_error(404)

    do_GET = do_HEAD = do_CONNECT

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        api = _APIS.get(self.path.partition("?")[0])
        if not api:
            self.do_CONNECT()
            return
        request = json.loads(body)
        step = self.server.model.next_step(request, api.said(request), api.calls_made(request))
        if isinstance(step, Refusal):
            error = {"type": "error", "error": {"type": "invalid_request_error", "message": step.message}}
            self._send(step.status, "application/json", json.dumps(error))
        else:
            events = (f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in api.events(request, step))
            self._send(200, "text/event-stream", "".join(events))

    def _send(self, status, content_type, text):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())


def _new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex}"


def _blocks(messages, role):
    """The content of one role's messages, in either API."""
    for message in messages:
        if message.get("role") != role:
            continue
        if isinstance(message["content"], str):
            yield {"type": "text", "text": message["content"]}
        else:
            yield from message["content"]


def _users_text(messages):
    return "\n".join(block.get("text", "") for block in _blocks(messages, "user"))


class _Messages:
    """Anthropic's API, where cached tokens are counted apart from the input."""

    def said(self, request):
        return _users_text(request["messages"])

    def calls_made(self, request):
        return sum(block["type"] == "tool_use" for block in _blocks(request["messages"], "assistant"))

    def events(self, request, step):
        if isinstance(step, Answer) and isinstance(step.value, dict):
            step = Call("StructuredOutput", step.value, step.tokens)
        if isinstance(step, Call):
            block = {"type": "tool_use", "id": _new_id("toolu"), "name": step.tool, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(step.input)}
            stop_reason = "tool_use"
        else:
            block = {"type": "text", "text": ""}
            delta = {"type": "text_delta", "text": step.value}
            stop_reason = "end_turn"
        usage = {
            "input_tokens": step.tokens - 2 * CACHED - OUTPUT,
            "cache_read_input_tokens": CACHED,
            "cache_creation_input_tokens": CACHED,
            "output_tokens": 1,
        }
        message = {"id": _new_id("msg"), "type": "message", "role": "assistant", "model": request["model"]}
        yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
        yield {"type": "content_block_start", "index": 0, "content_block": block}
        yield {"type": "content_block_delta", "index": 0, "delta": delta}
        yield {"type": "content_block_stop", "index": 0}
        yield {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": {"output_tokens": OUTPUT}}
        yield {"type": "message_stop"}


class _Responses:
    """OpenAI's API, where the input includes cached tokens and the output includes reasoning."""

    def said(self, request):
        return _users_text(request["input"])

    def calls_made(self, request):
        return sum(item.get("type") in ("function_call", "custom_tool_call") for item in request["input"])

    def events(self, _, step):
        usage = {
            "input_tokens": step.tokens - OUTPUT,
            "input_tokens_details": {"cached_tokens": CACHED},
            "output_tokens": OUTPUT,
            "output_tokens_details": {"reasoning_tokens": OUTPUT // 3},
            "total_tokens": step.tokens,
        }
        response = {"id": _new_id("resp")}
        yield {"type": "response.created", "response": response}
        yield {"type": "response.output_item.done", "item": self._item(step)}
        yield {"type": "response.completed", "response": response | {"usage": usage}}

    def _item(self, step):
        if isinstance(step, Answer):
            text = step.value if isinstance(step.value, str) else json.dumps(step.value)
            content = [{"type": "output_text", "text": text}]
            return {"type": "message", "id": _new_id("msg"), "role": "assistant", "content": content}
        call = {"call_id": _new_id("call"), "name": step.tool}
        if step.namespace:
            call["namespace"] = step.namespace
        if isinstance(step.input, str):
            return call | {"type": "custom_tool_call", "input": step.input}
        return call | {"type": "function_call", "arguments": json.dumps(step.input)}


_APIS = {"/v1/messages": _Messages(), "/v1/responses": _Responses()}
