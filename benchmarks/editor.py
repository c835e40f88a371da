"""Just enough of an editor to type into one file and wait for the language server."""

import json
import subprocess

from timing import ENV


class Editor:
    def __init__(self, root, file):
        self.root = root
        self.uri = file.as_uri()
        self.text = file.read_text(encoding="utf-8")
        self.version = 1

    def __enter__(self):
        pipe = subprocess.PIPE
        self.server = subprocess.Popen(["guard", "lsp"], cwd=self.root, env=ENV, stdin=pipe, stdout=pipe)
        self._send("initialize", {"processId": None, "rootUri": self.root.as_uri(), "capabilities": {}}, id=1)
        self._receive()
        self._send("initialized", {})
        document = {"uri": self.uri, "languageId": "markdown", "version": self.version, "text": self.text}
        self._send("textDocument/didOpen", {"textDocument": document})
        self._await_diagnostics()
        return self

    def __exit__(self, *_):
        self.server.terminate()
        self.server.wait()

    def type(self):
        self.text += "x"
        self.version += 1
        document = {"uri": self.uri, "version": self.version}
        self._send("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": self.text}]})
        self._await_diagnostics()

    def _await_diagnostics(self):
        while self._receive().get("params", {}).get("version") != self.version:
            pass

    def _send(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def _receive(self):
        lines = iter(lambda: self.server.stdout.readline().strip(), b"")
        headers = dict(line.split(b": ", 1) for line in lines)
        return json.loads(self.server.stdout.read(int(headers[b"Content-Length"])))
