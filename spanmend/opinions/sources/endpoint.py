"""Talking to an OpenAI-compatible server, with no request repeated that may have been paid for."""

import os
from collections.abc import Sequence
from functools import cached_property
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from spanmend.errors import MissingExtra, SpanmendError

KEY_VARIABLE = "SPANMEND_ASK_KEY"
TIMEOUT_SECONDS = 120.0
_CONNECT_SECONDS = 10.0
_MOST_REPLY_TOKENS, _MOST_REASONING_TOKENS = 600, 4000
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_BUSY_STATUSES = (429, 503)
_DETAIL_CHARACTERS = 200


class Refused(SpanmendError):
    """The request was not worked on, so it cost nothing. If the server is only busy, it may say for how long."""

    def __init__(self, problem: str, *, is_busy: bool = False, seconds: float | None = None) -> None:
        super().__init__(problem)
        self.is_busy, self.seconds = is_busy, seconds


class Unanswered(SpanmendError):
    """The request may have been worked on, but no answer came."""


class Endpoint:
    def __init__(self, url: str, model: str | None) -> None:
        try:
            parts = urlsplit(url)
            is_address = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
        except ValueError:
            is_address = False
        if not is_address:
            raise SpanmendError("--ask takes a server's address, such as http://localhost:8000/v1.")
        if parts.username or parts.password or parts.query:
            raise SpanmendError(
                f"--ask: the workspace remembers this address, so put no key in it. Set {KEY_VARIABLE}."
            )
        if not find_spec("openai"):
            raise MissingExtra("ask")
        path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        self.url, self.host, self._named_model = f"{parts.scheme}://{parts.netloc}{path}", parts.hostname, model
        # OpenAI's own variable must not reach other servers.
        usual_key = os.environ.get("OPENAI_API_KEY") if self.host == "api.openai.com" else None
        self._key = (os.environ.get(KEY_VARIABLE) or usual_key or "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise SpanmendError(f"{KEY_VARIABLE} holds characters that no key has. Set it to the key alone.")
        self._settings: dict[str, Any] = {"temperature": 0, "max_tokens": _MOST_REPLY_TOKENS}

    def reply(self, messages: Sequence[dict[str, str]]) -> str:
        import httpx
        import openai

        try:
            return self._without_key(self._complete(messages))
        except openai.APIStatusError as error:
            if (
                error.status_code == 400
                and "max_tokens" in self._settings
                and any(n in error.message for n in self._settings)
            ):
                self._settings = {"max_completion_tokens": _MOST_REASONING_TOKENS}  # all that a reasoning model takes
                return self.reply(messages)
            raise self._failure(error.response) from None
        except openai.APIConnectionError as error:
            if isinstance(error.__cause__, httpx.ConnectError | httpx.ConnectTimeout):
                raise Refused(f"{self.url} cannot be reached.") from None
            raise Unanswered(f"{self.url} gave no answer in time.") from None
        except openai.APIError, httpx.HTTPError, ValueError, AttributeError, LookupError, TypeError:
            raise Unanswered(f"{self.url} does not answer as an OpenAI-compatible server does.") from None

    def _complete(self, messages: Any) -> str:
        from openai import Stream
        from openai.types.chat import ChatCompletionChunk

        answer = self._client.chat.completions.with_raw_response.create(
            model=self._model, messages=messages, **self._settings
        )
        if "event-stream" not in answer.headers.get("content-type", ""):
            return str(answer.parse().choices[0].message.content or "")
        # Some servers stream whether or not they are asked to.
        chunks = Stream(cast_to=ChatCompletionChunk, response=answer.http_response, client=self._client)
        return "".join(choice.delta.content or "" for chunk in chunks for choice in chunk.choices)

    def _failure(self, response: Any) -> SpanmendError:
        status, detail = response.status_code, " ".join(self._without_key(response.text).split())[:_DETAIL_CHARACTERS]
        if status in (401, 403):  # such an answer may quote part of the key
            return Refused(f"{self.url} refused the key ({status}). Set {KEY_VARIABLE}.")
        problem = f"{self.url} answered {status}: {detail!r}."
        if status in _BUSY_STATUSES:
            wait = response.headers.get("retry-after", "")
            return Refused(problem, is_busy=True, seconds=float(wait) if wait.replace(".", "", 1).isdecimal() else None)
        return Unanswered(problem) if status >= 500 else Refused(problem)

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "...") if self._key else text

    @cached_property
    def _model(self) -> str:
        """Unless the user named one, the server's only model."""
        import openai

        if self._named_model:
            return self._named_model
        try:
            names = [model.id for model in self._client.models.list()]
        except openai.APIError, ValueError, AttributeError, TypeError:
            names = []  # a server for one model may have no list, and ignore the name
        if len(names) > 1:
            raise Refused(
                f"{self.url} has several models, such as {', '.join(map(repr, names[:5]))}. Give --ask-model."
            )
        return str(names[0]) if names else "default"

    @cached_property
    def _client(self) -> Any:
        import httpx
        import openai

        # A redirect, or a proxy for a local address, would take the text to a server that the user did not name.
        connection = httpx.Client(follow_redirects=False, trust_env=self.host not in _THIS_MACHINE)
        timeout = httpx.Timeout(TIMEOUT_SECONDS, connect=_CONNECT_SECONDS)
        return openai.OpenAI(
            base_url=self.url, api_key=self._key or "none", max_retries=0, timeout=timeout, http_client=connection
        )
