"""Tells browsers to load nothing from other hosts, whatever a page, a project's config or a task's data asks for."""

from typing import Any

_HEADER = "Content-Security-Policy"
# Label Studio's pages need inline and generated scripts. The policy limits only where things come from.
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; form-action 'self'"


def add_content_policy(respond: Any) -> Any:
    def respond_with_policy(request: Any) -> Any:
        response = respond(request)
        # An uploaded file comes with a policy of its own. A browser enforces every policy in the list.
        response[_HEADER] = f"{response[_HEADER]}, {_POLICY}" if _HEADER in response else _POLICY
        return response

    return respond_with_policy
