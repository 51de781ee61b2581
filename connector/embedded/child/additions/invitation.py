# mypy: disable-error-code="import-not-found, import-untyped"
"""Keeps the sign-up link valid until somebody means to withdraw it."""

from typing import Any

from organizations.api import OrganizationInviteAPI, OrganizationResetTokenAPI


class ResetOnPurpose(OrganizationResetTokenAPI):  # type: ignore[misc]
    """The "Invite Members" dialog resets the link merely to learn it. browser/invitation.js tells its button apart."""

    def post(self, request: Any) -> Any:
        has_api_token = request.auth is not None or getattr(request, "is_jwt", False)
        if not has_api_token and "withdraw" not in request.GET:
            return OrganizationInviteAPI().get(request)
        return super().post(request)
