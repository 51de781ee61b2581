"""The HTTP client under the SDK. Whatever goes wrong in it becomes a `StudioError` that names the remedy."""

import os
import ssl
from collections.abc import Callable
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

import certifi
import httpx

from spanmend.errors import SpanmendError, Unreachable

TOKEN_HELP = (
    "Set LABEL_STUDIO_API_KEY to a personal access token (Account & Settings), or to a legacy token "
    "if your organization has switched those on; they are off by default since Label Studio 1.17."
)
_CONNECT_SECONDS = 10


class StudioError(Unreachable):
    """The server refused a request, or did not answer, in which case `status` is None."""

    def __init__(
        self, message: str, status: int | None = None, detail: str = "", *, may_pass: bool = False, wait: float = 0
    ) -> None:
        super().__init__(message)
        self.status, self.detail = status, detail
        self.may_pass, self.wait = may_pass, wait
        """Whether trying again could help, and after how many seconds the server asked us to."""


def is_local(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def trusted_certificates() -> str:
    return os.environ.get("SSL_CERT_FILE") or os.environ.get("REQUESTS_CA_BUNDLE") or certifi.where()


def http_client(url: str, timeout: float, on_response: Callable[[httpx.Response], None]) -> httpx.Client:
    return httpx.Client(
        # With nothing loaded, a context trusts nobody; plain HTTP is spared the time that loading takes.
        verify=_tls_context() if url.startswith("https") else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        timeout=httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
        follow_redirects=False,  # a redirect could take the corpus's text to another host
        trust_env=not is_local(url),  # nor may a proxy see it on its way to this machine
        event_hooks={"response": [on_response]},
    )


def _tls_context() -> ssl.SSLContext:
    place = trusted_certificates()
    try:
        if Path(place).is_dir():
            return ssl.create_default_context(capath=place)
        return ssl.create_default_context(cafile=place)
    except OSError as error:
        raise SpanmendError(f"{place} holds no certificates ({error.strerror}). Check SSL_CERT_FILE.") from None


def refuse_failure(url: str, response: httpx.Response, token: str) -> None:
    """Raise unless the response is a success, and Label Studio's."""
    status = response.status_code
    if status == 401:
        raise refused_token(url)
    if response.is_redirect:
        target = response.headers.get("Location", "").partition("?")[0]
        raise StudioError(f"{url} redirects to {target}. Give the server's own address as --url.", status)
    if response.is_success:
        if response.read().lstrip()[:1] not in (b"", b"{", b"["):
            raise not_label_studio(url)
        return
    response.read()
    try:
        body = response.json()
    except ValueError:
        body = None
    found = (body.get("validation_errors") or body.get("detail") or body) if isinstance(body, dict) else body
    detail = " ".join(str(found or response.reason_phrase).split()).replace(token, "<token>")[:300]
    # Label Studio says why it finds nothing. A bare 404 comes from a proxy that has lost its way to it.
    from_proxy = status == 404 and not (isinstance(body, dict) and "detail" in body)
    wait = response.headers.get("Retry-After", "")
    raise StudioError(
        f"Label Studio at {url} answered {status} to {response.request.method} {response.request.url.path}: {detail}",
        status,
        detail,
        may_pass=from_proxy or status in (408, 429) or status >= 500,
        wait=float(wait) if wait.isdecimal() else 0,
    )


def refused_token(url: str) -> StudioError:
    return StudioError(f"Label Studio at {url} refused the API token. {TOKEN_HELP}", 401)


def not_label_studio(url: str) -> StudioError:
    return StudioError(f"{url} does not answer as Label Studio does. Check --url.", 200)


def unanswered(url: str, error: httpx.HTTPError) -> StudioError:
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLCertVerificationError):
        cause = cause.__cause__ or cause.__context__
    if isinstance(cause, ssl.SSLCertVerificationError):
        return StudioError(
            f"The certificate of {url} is not trusted: {cause.verify_message.rstrip('.')}. "
            "If your organization has its own certificate authority, set SSL_CERT_FILE to that authority's PEM file."
        )
    return StudioError(
        f"Label Studio at {url} does not answer ({type(error).__name__}). "
        "Check the address and that it is running, then try again: nothing is lost.",
        may_pass=True,
    )
