"""Says in each answer that this server is ours, so that a client need not try our routes to find out."""

from typing import Any

from connector.embedded import OUR_SERVER_HEADER


def announce(respond: Any) -> Any:
    def respond_and_announce(request: Any) -> Any:
        response = respond(request)
        response[OUR_SERVER_HEADER] = "1"
        return response

    return respond_and_announce
