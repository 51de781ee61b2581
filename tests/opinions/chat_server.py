"""A scripted OpenAI-compatible server, for the faults and the answers that a real one does not give on demand."""

import json
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace

from tests.rank.support import NAMES


def knowing_answer(text, reason="A firm.", **more):
    """It knows the made-up corpus's names, and that Gotham is a firm."""
    known = {name: kind for kind, names in NAMES.items() for name in names} | {"Gotham": "ORG"} | more
    found = sorted((name for name in known if name in text), key=text.index)
    return json.dumps({"mentions": [{"text": name, "type": known[name]} for name in found], "reason": reason})


@contextmanager
def chat_server(respond=lambda request: knowing_answer(request.sentence), models=("small",)):
    """`respond` gives the reply's text, or else a status, headers and a body."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.answer(200, {}, json.dumps({"data": [{"id": name} for name in models]}))

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            data = json.loads(body["messages"][-1]["content"])
            requests.append(SimpleNamespace(body=body, data=data, sentence=data["sentence"], headers=self.headers))
            if isinstance(reply := respond(requests[-1]), str):
                reply = 200, {}, json.dumps({"choices": [{"message": {"role": "assistant", "content": reply}}]})
            self.answer(*reply)

        def answer(self, status, headers, body):
            with suppress(OSError):  # the client may have given up
                self.send_response(status)
                for name, value in ({"Content-Type": "application/json"} | headers).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}/v1", requests=requests)
        finally:
            server.shutdown()
