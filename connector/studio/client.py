"""Label Studio's HTTP API, with retries and both kinds of token.

The SDK is not used here: importing it takes seconds, and it would retry an import that may already have happened.
"""

import json
import time
from collections.abc import Iterator, Sequence
from typing import Any

import requests

from spanmend.errors import SpanmendError

_PAUSES = (0.5, 1.0, 2.0, 4.0, 8.0)
_LONGEST_PAUSE = 60.0
_TOKEN_HELP = (
    "Set LABEL_STUDIO_API_KEY to a personal access token (Account & Settings), or to a legacy token "
    "if your organization has switched those on; they are off by default since Label Studio 1.17."
)

Filter = tuple[str, str, str, object]
"""A condition on tasks: column, operator, the column's type, value."""


def task_query(filters: Sequence[Filter], ids: Sequence[int] = ()) -> dict[str, object]:
    """The tasks that meet every condition; with `ids`, only among those."""
    items = [{"filter": f"filter:tasks:{c}", "operator": o, "type": t, "value": v} for c, o, t, v in filters]
    chosen = {"selectedItems": {"all": False, "included": list(ids)}} if ids else {}
    return {"filters": {"conjunction": "and", "items": items}, **chosen}


class StudioError(SpanmendError):
    """The server refused a request, or did not answer, in which case `status` is None."""

    def __init__(self, message: str, status: int | None = None, detail: str = "") -> None:
        super().__init__(message)
        self.status, self.detail = status, detail

    @property
    def may_pass(self) -> bool:
        return self.status is None or self.status in (408, 429) or self.status >= 500


class Studio:
    """One server, as one user."""

    def __init__(
        self,
        url: str,
        token: str,
        *,
        public_url: str | None = None,
        timeout: float = 120,
        pauses: Sequence[float] = _PAUSES,
    ) -> None:
        self.url = url.rstrip("/")
        self.public_url = (public_url or url).rstrip("/")
        self.pauses = pauses
        self._token, self._timeout = token.strip(), timeout
        if not (self._token.isascii() and self._token.isprintable()):
            raise SpanmendError(f"The API token holds characters that no token has. {_TOKEN_HELP}")
        self._personal = self._token.count(".") == 2  # a JSON web token, to be exchanged for short-lived ones
        self._access: str | None = None
        self._session = requests.Session()
        # A proxy named in the environment must not see the text on its way to a server on this machine.
        self._session.trust_env = not self.url.startswith(("http://127.", "http://localhost", "http://[::1]"))

    def request(self, method: str, path: str, **arguments: Any) -> Any:
        """The parsed answer. A POST is repeated only where the server has certainly not acted on it."""
        pauses = iter(self.pauses)
        while True:
            asked_for = 0.0
            try:
                response = self._authorized(method, path, arguments)
                asked_for = float(wait) if (wait := response.headers.get("Retry-After", "")).isdigit() else 0.0
                return self._parsed(response, f"{method} {path}")
            except StudioError as error:
                safe = error.may_pass and (method != "POST" or error.status == 429)
                if not safe or (pause := next(pauses, None)) is None:
                    raise
                time.sleep(min(max(pause, asked_for), _LONGEST_PAUSE))

    def tasks(
        self, project: int, *, fields: Sequence[str] = (), filters: Sequence[Filter] = (), ids: Sequence[int] = ()
    ) -> Iterator[dict[str, Any]]:
        """A project's tasks, with all of their fields unless some are named.

        Each page starts after the last id seen, so tasks that change or vanish meanwhile make us miss no others.
        """
        heavy = not fields or "annotations" in fields
        last = 0
        while True:
            query = task_query([*filters, ("id", "greater", "Number", last)], ids) | {"ordering": ["tasks:id"]}
            parameters = {
                "project": project,
                "page_size": 200 if heavy else 1000,
                "query": json.dumps(query, separators=(",", ":")),
                "resolve_uri": "false",
                "fields": "all" if heavy else None,
                "include": ",".join({"id", *fields}) if fields else None,
            }
            page = self.request("GET", "/api/tasks/", params=parameters)
            yield from page["tasks"]
            if len(page["tasks"]) >= page["total"] or not page["tasks"]:
                return
            last = page["tasks"][-1]["id"]

    def _authorized(self, method: str, path: str, arguments: dict[str, Any]) -> requests.Response:
        if not self._personal:
            return self._send(method, path, arguments, f"Token {self._token}")
        if self._access:
            response = self._send(method, path, arguments, f"Bearer {self._access}")
            if response.status_code != 401:
                return response
        exchange = self._send("POST", "/api/token/refresh/", {"json": {"refresh": self._token}}, None)
        self._access = self._parsed(exchange, "the exchange of the token")["access"]
        return self._send(method, path, arguments, f"Bearer {self._access}")

    def _send(self, method: str, path: str, arguments: dict[str, Any], authorization: str | None) -> requests.Response:
        def sign(
            request: requests.PreparedRequest,
        ) -> requests.PreparedRequest:  # as `auth`, so .netrc can't replace it
            request.headers.update({"Authorization": authorization} if authorization else {})
            return request

        try:
            # A redirect could take the corpus's text to another host, and turns a POST into a GET.
            return self._session.request(
                method, self.url + path, auth=sign, timeout=(10, self._timeout), allow_redirects=False, **arguments
            )
        except requests.RequestException as error:
            raise StudioError(
                f"Label Studio at {self.url} does not answer ({type(error).__name__}). "
                "Check the address and that it is running, then try again: nothing is lost."
            ) from None

    def _parsed(self, response: requests.Response, action: str) -> Any:
        status = response.status_code
        if status == 401:
            raise StudioError(f"Label Studio at {self.url} refused the API token. {_TOKEN_HELP}", status)
        if response.is_redirect:
            target = response.headers["Location"].partition("?")[0]
            raise StudioError(f"{self.url} redirects to {target}. Give the server's own address as --url.", status)
        try:
            body = response.json() if response.content else None
        except ValueError:
            if response.ok:
                raise StudioError(f"{self.url} does not answer as Label Studio does. Check --url.", status) from None
            body = None
        if response.ok:
            return body
        found = (body.get("validation_errors") or body.get("detail") or body) if isinstance(body, dict) else body
        detail = " ".join(str(found or response.reason).split())[:300].replace(self._token, "<token>")
        raise StudioError(f"Label Studio at {self.url} answered {status} to {action}: {detail}", status, detail)
