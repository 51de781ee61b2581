"""Where the embedded server listens, and the names that it answers to."""

import socket
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from typing import NamedTuple

from connector.embedded.server import LOOPBACK
from spanmend.errors import SpanmendError

_EVERYWHERE = "0.0.0.0"


class Address(NamedTuple):
    sockets: list[socket.socket]
    port: int
    url: str
    public_url: str
    names: list[str]
    """The Host headers to accept. Refusing others keeps out web pages that point their own name at this machine."""


def listen(host: str, port: int | None, last_port: int) -> Address:
    """Listen on loopback and on `host`: at `port` if one is given, else at the last one while free, else anywhere."""
    if port is not None and not 0 <= port <= 65535:
        raise SpanmendError(f"--port {port} is not a port. Use a number from 1024 to 65535.")
    try:
        family, *_, (ip, *_) = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM, family=_family(host))[0]
    except OSError, UnicodeError:
        raise SpanmendError(
            f"--host {host!r} is not a name or address of this machine. Give one, with no port."
        ) from None
    places = {str(ip): family} if ip == _EVERYWHERE else {LOOPBACK: socket.AF_INET, str(ip): family}
    sockets = None
    if not port:
        with suppress(OSError):
            sockets = _bind(places, last_port)
    try:
        sockets = sockets or _bind(places, port or 0)
    except OSError as error:
        place = f"{host}, port {port}" if port else host
        reason = str(error.strerror).partition(" (")[0]
        raise SpanmendError(f"Cannot listen on {place}: {reason}. Choose another --port or --host.") from None
    port = int(sockets[0].getsockname()[1])
    everywhere = ip in (_EVERYWHERE, "::")
    name = socket.gethostname() if everywhere else f"[{host}]" if ":" in host else host
    names = ["*"] if everywhere else [LOOPBACK, "localhost", name, str(ip)]
    return Address(sockets, port, f"http://{LOOPBACK}:{port}", f"http://{name}:{port}", names)


def _family(host: str) -> socket.AddressFamily:
    return socket.AF_INET6 if ":" in host else socket.AF_INET


def _bind(places: Mapping[str, socket.AddressFamily], port: int) -> list[socket.socket]:
    sockets = []
    with ExitStack() as undo:
        for ip, family in places.items():
            sockets.append(undo.enter_context(socket.create_server((ip, port), family=family)))
            port = sockets[0].getsockname()[1]
        undo.pop_all()
    return sockets
