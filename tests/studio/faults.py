"""Faults for a real server: a proxy that makes chosen requests fail, and its database changed behind its back."""

import json
import sqlite3
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import requests


class Proxy(ThreadingHTTPServer):
    """`fault(method, path, body, forward)` gives a status or JSON to answer with, "drop", or None to pass it on."""

    daemon_threads = True

    def __init__(self, target, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.target, self.url = target, f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.fault = lambda *request: None
        self.seen, self.prefix = [], ""
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Clients that were killed or gave up are what these tests are about."""


class _Handler(BaseHTTPRequestHandler):
    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.removeprefix(self.server.prefix)
        headers = {name: self.headers[name] for name in ("Authorization", "Content-Type") if name in self.headers}

        def forward():
            return requests.request(self.command, self.server.target + path, data=body, headers=headers)

        fault = (
            self.server.fault(self.command, path, body, forward) if self.path.startswith(self.server.prefix) else 404
        )
        if fault == "drop":
            return
        if isinstance(fault, dict):
            status, content = 200, json.dumps(fault).encode()
        elif fault:
            status, content = fault, b"injected"
        else:
            response = forward()
            status, content = response.status_code, response.content
        self.server.seen.append((self.command, self.path, len(content)))
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PATCH = do_DELETE = relay  # noqa: N815

    def log_message(self, *_):
        pass


def back_up(server):
    """An embedded server's database as it is now."""
    backup = sqlite3.connect(":memory:")
    with _database(server) as database:
        database.backup(backup)
    return backup


def restore(server, backup):
    with _database(server) as database:
        backup.backup(database)


def run_sql(server, statement, *values):
    with _database(server) as database, database:
        database.execute(statement, values)


def _database(server):
    return closing(sqlite3.connect(server.folder / "label_studio.sqlite3", timeout=60))
