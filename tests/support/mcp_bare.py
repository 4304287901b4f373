"""An MCP server on no SDK, for the older revisions and for misbehaving on cue. As a script it serves on stdio."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HINTS = {"peek": {"readOnlyHint": True}, "put": {"idempotentHint": True}}
NAMES = ["echo", "pid", "env", "sleep", "die", "peek", "put", "log", "freeze", "spawn", "files.read"]


def answer(message, send, revision="2025-06-18"):
    method, params = message["method"], message.get("params", {})
    with open("received.jsonl", "a") as file:
        file.write(json.dumps(message) + "\n")
    if "id" not in message:
        return
    if method == "initialize":
        info = {"name": "bare", "version": "1"}
        body = {"result": {"protocolVersion": revision, "capabilities": {"tools": {}}, "serverInfo": info}}
    elif method == "tools/list":
        start = int(params.get("cursor", 0))
        page = [
            {"name": name, "inputSchema": {"type": "object"}, "annotations": HINTS.get(name, {})}
            for name in NAMES[start : start + 4]
        ]
        if "--tools" in sys.argv:
            page, start = json.loads(sys.argv[-1]), len(NAMES)
        following = "0" if "--endless" in sys.argv else str(start + 4) if start + 4 < len(NAMES) else None
        body = {"result": {"tools": page} | ({"nextCursor": following} if following else {})}
    elif method == "tools/call":
        arguments = params.get("arguments", {})
        text = run(params["name"], arguments, send)
        body = arguments.get("reply") or {"result": {"content": [{"type": "text", "text": text}]}}
    else:
        body = {"error": {"code": -32601, "message": "Method not found"}}
    send({"id": message["id"], **body})


def run(name, arguments, send):
    if name == "die" or (arguments.get("die_once") and not os.path.exists("died")):
        open("died", "w").close()
        os._exit(3)
    time.sleep(arguments.get("before", 0))
    if name == "log":
        send({"method": "notifications/message", "params": {"level": "warning", "data": arguments["text"]}})
    if name == "freeze":
        os.kill(os.getpid(), signal.SIGSTOP)
    if name == "spawn":
        return str(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"]).pid)
    time.sleep(arguments.get("seconds", 0))
    return {"pid": str(os.getpid()), "env": json.dumps(dict(os.environ))}.get(name, arguments.get("text", name))


class BareHttp(ThreadingHTTPServer):
    """`on_call` holds what the next calls get in place of an answer: a status, "drop" or "resumable"."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/mcp"
        self.sessions, self.opened, self.on_call, self.headers = set(), 0, [], []
        self.unknown_session = 404
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, message = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.headers.append(self.headers)
        session = self.headers["Mcp-Session-Id"]
        if self.path.partition("?")[0] != "/mcp":
            return self.begin(404)
        if message["method"] == "initialize":
            server.opened += 1
            server.sessions.add(session := f"session-{server.opened}")
        elif session not in server.sessions:
            self.begin(server.unknown_session if session else 400, "application/json")
            error = {"code": -32000, "message": "Bad Request: No valid session ID provided"}
            return self.wfile.write(json.dumps({"jsonrpc": "2.0", "error": error}).encode())
        fault = server.on_call.pop(0) if message["method"] == "tools/call" and server.on_call else None
        if isinstance(fault, int):
            return self.begin(fault)
        if fault != "drop":
            self.begin(200 if "id" in message else 202, "text/event-stream", session)
        if fault == "resumable":
            self.wfile.write(b"id: 1\nretry: 50\ndata:\n\n")
            server.__exit__()
        return answer(message, self.event if fault is None else lambda _: None)

    def event(self, message):
        with contextlib.suppress(OSError):
            self.wfile.write(b"data: %s\n\n" % json.dumps({"jsonrpc": "2.0", **message}).encode())

    def do_GET(self):
        self.begin(405)

    def do_DELETE(self):
        self.server.sessions.discard(self.headers["Mcp-Session-Id"])
        self.begin(200)

    def begin(self, status, kind="text/plain", session=None):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        if session:
            self.send_header("Mcp-Session-Id", session)
        self.end_headers()

    def log_message(self, *_):
        pass


def _serve_stdio():
    revision = next((word for word in sys.argv if word.startswith("202")), "2025-06-18")
    if "--stubborn" in sys.argv:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    print("A banner, where only JSON belongs", flush=True)

    def send(message):
        os.write(1, json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    for line in sys.stdin:
        if "--fragile" in sys.argv and "server/discover" in line:
            sys.exit(1)
        threading.Thread(target=answer, args=(json.loads(line), send, revision), daemon=True).start()
    time.sleep(120 if "--stubborn" in sys.argv else 0)


if __name__ == "__main__":
    _serve_stdio()
