"""Keeps the server's process from connecting to anything but the ML backends that its owner registered.

A reviewer can hand Label Studio an address in many places: an import, a webhook, a model, a storage. All of them end in
Python's `socket` module, which tells an audit hook before it acts, so one hook refuses them all. PostgreSQL's client
library connects from C, where the hook does not see it.
"""

import ipaddress
import socket
import sys
from functools import cache
from typing import Any

from core.utils.exceptions import SsrfBlockedUrlError  # type: ignore[import-not-found]
from django.conf import settings

from connector.embedded.child import backends

_CONNECTIONS = {"socket.connect", "socket.sendto"}
_LOOKUPS = {"socket.getaddrinfo", "socket.gethostbyname"}


def guard_connections(respond: Any) -> Any:
    """Middleware that sets the guard at the first request. Before that, `label-studio start` probes its own port."""

    def respond_guarded(request: Any) -> Any:
        _add_hook()
        return respond(request)

    return respond_guarded


@cache
def _add_hook() -> None:
    sys.addaudithook(_audit)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _CONNECTIONS and not _may_connect(arguments[1]):
        raise _refusal(arguments[1])
    if event in _LOOKUPS and not _may_look_up(arguments[0]):
        raise _refusal(arguments[0])


def _may_connect(address: object) -> bool:
    if not isinstance(address, tuple):  # the path of a Unix socket
        return False
    ip, port, *_ = address
    return any(
        backend.port == port and backend.is_in_use() and ip in _addresses_of(backend.host)
        for backend in backends.approved()
    )


def _addresses_of(host: str) -> set[object]:
    """Looked up every time, since a container that restarts may get another address."""
    try:
        return {address[0] for *_, address in socket.getaddrinfo(host, None)}
    except socket.gaierror:  # a backend whose name is gone must not hinder another on the same port
        return set()


def _may_look_up(host: str) -> bool:
    """A name is sent to a name server, and could itself spell out text. An IP address is sent nowhere."""
    if _is_ip_address(host) or host == settings.DATABASES["default"].get("HOST"):
        return True
    return any(backend.host == host for backend in backends.approved())


def _is_ip_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def _refusal(target: object) -> Exception:
    """Label Studio's own error for a banned address. The storage libraries would retry an OSError for minutes."""
    refusal: Exception = SsrfBlockedUrlError(f"This server connects only to its owner's ML backend, not to {target}.")
    return refusal
