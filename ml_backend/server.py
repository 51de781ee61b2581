"""Label Studio's protocol for ML backends, served by Starlette and uvicorn."""

import json
import socket
import threading
from base64 import b64encode
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from secrets import compare_digest
from typing import Any

import uvicorn
from pydantic import AliasChoices, BaseModel, Field, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from ml_backend import USER
from ml_backend.model import SpanmendModel
from ml_backend.suggestions import Knowledge
from spanmend.errors import SpanmendError

MOST_REQUEST_BYTES = 250 * 2**20
"""As much as Label Studio itself takes in one import. "Retrieve predictions" sends all of its tasks at once."""


class _Question(BaseModel):
    label_config: str = Field(validation_alias=AliasChoices("label_config", "schema"))
    tasks: list[dict[str, Any]] = []


def build_app(knowledge: Knowledge, secret: str, most_bytes: int = MOST_REQUEST_BYTES) -> Starlette:
    expected = b"Basic " + b64encode(f"{USER}:{secret}".encode())

    def setup(body: bytes) -> object:
        return {"model_version": app.state.model_for(_parse(body).label_config).model_version}

    def predict(body: bytes) -> object:
        question = _parse(body)
        model = app.state.model_for(question.label_config)
        return {"results": model.predict(question.tasks), "model_version": model.model_version}

    def guarded(answer: Callable[[bytes], object]) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            if not compare_digest(request.headers.get("authorization", "").encode("latin-1"), expected):
                challenge = {"WWW-Authenticate": f'Basic realm="{USER}"'}
                return _json({"error": f"Use basic authentication, as {USER} with the secret."}, 401, challenge)
            try:
                if (body := await _read(request, most_bytes)) is None:
                    return _json({"error": f"A request may hold {most_bytes:,} bytes. Send fewer tasks."}, 413)
                return await run_in_threadpool(lambda: _json(answer(body)))  # so that /health answers meanwhile
            except (SpanmendError, ClientDisconnect) as error:
                return _json({"error": str(error)}, 400)

        return endpoint

    async def health(request: Request) -> Response:
        return _json({"status": "UP", "model_class": SpanmendModel.__name__})

    posts = {"/setup": setup, "/predict": predict, "/webhook": lambda body: {}}
    routes = [Route(path, guarded(answer), methods=["POST"]) for path, answer in posts.items()]
    app = Starlette(routes=[Route("/", health), Route("/health", health), *routes])
    use_knowledge(app, knowledge)
    return app


def use_knowledge(app: Starlette, knowledge: Knowledge) -> None:
    """Answer from this from now on. A request that has begun keeps the model that it has."""

    @lru_cache(maxsize=64)
    def model_for(label_config: str) -> SpanmendModel:
        return SpanmendModel(label_config, knowledge)

    app.state.model_for = model_for


@contextmanager
def serving(app: Starlette, host: str = "127.0.0.1", port: int = 0) -> Iterator[int]:
    """Serve in a thread for as long as the block lasts. Gives the port, which is a free one unless named."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError, TypeError) as error:
        reason = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise SpanmendError(f"The backend cannot listen on {host}, port {port}: {reason}. Choose another.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer on a kept connection waits 40 ms
    config = uvicorn.Config(
        app, log_config=None, access_log=False, lifespan="off", ws="none", timeout_graceful_shutdown=2
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), name="ml-backend", daemon=True)
    with listener:
        thread.start()
        try:
            yield listener.getsockname()[1]
        finally:
            server.should_exit = True
            thread.join(5)


async def _read(request: Request, most_bytes: int) -> bytes | None:
    if int(request.headers.get("content-length", 0)) > most_bytes:
        return None
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > most_bytes:
            return None
    return bytes(body)


def _parse(body: bytes) -> _Question:
    try:
        return _Question.model_validate(json.loads(body))  # pydantic's own parser refuses a lone surrogate in a text
    except ValidationError as error:
        first = error.errors()[0]
        raise SpanmendError(f"{'.'.join(map(str, first['loc'])) or 'The request'}: {first['msg']}.") from None
    except ValueError, RecursionError:
        raise SpanmendError("The request is not JSON.") from None


def _json(value: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(json.dumps(value), status, headers, "application/json")
