"""One real Label Studio for the whole test run, reviewers to log in to it, and listeners for it to call."""

import json
import os
import secrets
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import requests

from connector.embedded import EmbeddedServer, running_server
from tests.oldest.launching import oldest_server

REVIEWER_PASSWORD = "a password for tests"


@pytest.fixture(scope="session")
def studio(request, tmp_path_factory):
    """A server with .url, .token, .email and .password.

    It is a new embedded one, unless $SPANMEND_TEST_SERVER is `oldest` or the folder of one that is running.
    """
    choice = os.environ.get("SPANMEND_TEST_SERVER")
    if choice == "oldest":
        yield request.getfixturevalue("oldest_studio")
    elif choice and (running := running_server(Path(choice))):
        yield running
    else:
        with EmbeddedServer(tmp_path_factory.mktemp("studio")) as server:
            server.wait()
            yield server


@pytest.fixture(scope="session")
def oldest_studio(tmp_path_factory):
    """The oldest Label Studio that we support, with the same attributes as `studio`."""
    with oldest_server(tmp_path_factory.mktemp("oldest")) as server:
        yield server


def api(server, method, path, **options):
    """Call the API as the server's owner, and give the answer's JSON."""
    response = requests.request(
        method, server.url + path, headers={"Authorization": f"Token {server.token}"}, **options
    )
    assert response.ok, response.text
    return response.json() if response.content else None


def sign_up(server, email=None, *, url=None):
    """A new reviewer's logged-in session, with their .email and .password on it."""
    email = email or f"reviewer-{secrets.token_hex(4)}@example.com"
    return _submit_form((url or server.url) + api(server, "GET", "/api/invite")["invite_url"], email, REVIEWER_PASSWORD)


def log_in(url, email, password, session=None):
    return _submit_form(f"{url}/user/login/", email, password, session)


def _submit_form(page, email, password, session=None):
    session = session or requests.Session()
    session.get(page)
    form = {"email": email, "password": password, "csrfmiddlewaretoken": session.cookies["csrftoken"]}
    origin = "/".join(page.split("/")[:3])
    response = session.post(page, data=form, headers={"Origin": origin}, allow_redirects=False)
    assert response.status_code == 302, f"the form at {origin} answered {response.status_code}"
    session.email, session.password = email, password
    return session


class _Listener(BaseHTTPRequestHandler):
    def setup(self):
        self.server.connections += 1
        super().setup()

    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = json.dumps({"text": "private", "status": "UP", "model_version": "any"}).encode()
        self.send_response(307 if self.server.redirect_to else 200)
        if self.server.redirect_to:
            self.send_header("Location", self.server.redirect_to + self.path)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_HEAD = do_POST = do_GET  # noqa: N815

    def log_message(self, *_):
        pass


@contextmanager
def listening(host="127.0.0.1", port=0):
    """A server that counts its .connections. Its one answer passes both as a task and as a healthy ML backend's."""
    with ThreadingHTTPServer((host, port), _Listener) as listener:
        listener.connections, listener.redirect_to = 0, None
        listener.url = f"http://{host}:{listener.server_port}"
        threading.Thread(target=listener.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield listener
        finally:
            listener.shutdown()
