"""The server's owner, who is its first account, and its other members."""

from typing import Any

from django.apps import apps


def is_owner(user: Any) -> bool:
    return bool(user == _organization().created_by)


def member(email: str) -> Any | None:
    """The account with this address, unless it was removed from the organization."""
    members = apps.get_model("organizations.OrganizationMember").objects
    found = members.filter(organization=_organization(), deleted_at=None, user__email=email, user__is_active=True)
    return next((membership.user for membership in found), None)


def _organization() -> Any:
    return apps.get_model("organizations.Organization").objects.earliest("id")
