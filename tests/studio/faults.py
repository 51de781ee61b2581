"""A proxy in front of the real server that makes chosen requests fail."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import requests


class Proxy(ThreadingHTTPServer):
    """`fault(method, path, body, forward)` gives a status to answer with, "drop", or None to pass the request on."""

    daemon_threads = True

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.target, self.url = target, f"http://127.0.0.1:{self.server_port}"
        self.fault = lambda *request: None
        self.seen = []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Clients that were killed or gave up are what these tests are about."""


class _Handler(BaseHTTPRequestHandler):
    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name: self.headers[name] for name in ("Authorization", "Content-Type") if name in self.headers}

        def forward():
            return requests.request(self.command, self.server.target + self.path, data=body, headers=headers)

        fault = self.server.fault(self.command, self.path, body, forward)
        if fault == "drop":
            return
        response = None if fault else forward()
        content = b"injected" if fault else response.content
        self.server.seen.append((self.command, self.path, len(content)))
        self.send_response(fault or response.status_code)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PATCH = do_DELETE = relay  # noqa: N815

    def log_message(self, *_):
        pass
