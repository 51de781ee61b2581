"""Requests that only our own server answers: the embedded one, or the one in Docker Compose."""

from typing import Any

import httpx

from connector.embedded import OUR_SERVER_HEADER
from connector.studio.client import Studio, StudioError


def is_our_server(studio: Studio) -> bool:
    return OUR_SERVER_HEADER in _request(studio, "GET", "api/current-user/whoami").headers


def sign_in_secret(studio: Studio, email: str | None = None) -> str | None:
    """For the server's owner, or for the member with this address. None if the token is not the owner's."""
    try:
        answer = _request(studio, "POST", "api/spanmend/sign-in-secrets/", json={"email": email} if email else {})
    except StudioError as error:
        if error.status == 403:
            return None
        raise
    return str(answer.json()["secret"])


def _request(studio: Studio, method: str, path: str, **content: Any) -> httpx.Response:
    """Through the SDK's own connection, which holds the credentials."""
    answer: httpx.Response = studio._call(
        lambda sdk: sdk._client_wrapper.httpx_client.request(path, method=method, **content)
    )
    return answer
