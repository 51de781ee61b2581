# mypy: disable-error-code="import-not-found, import-untyped"
"""Links that sign one person in, once.

The secret follows the "#" of the link, so a browser sends it in no address and no Referer, and a program that fetches
the link for a preview cannot spend it. The page's script posts it.
"""

from datetime import timedelta
from typing import Any
from urllib.parse import urlencode

from core.middleware import enforce_csrf_checks
from django.http import HttpResponseRedirect
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from rest_framework.exceptions import NotFound, PermissionDenied
from rest_framework.parsers import JSONParser
from rest_framework.permissions import IsAuthenticated
from rest_framework.response import Response
from rest_framework.serializers import CharField, Serializer
from rest_framework.views import APIView
from users.functions import login

from connector.embedded.child.additions import links, people
from connector.embedded.child.additions.stream import stream_path

_OWNERS_LIFETIME = timedelta(hours=12)
_INVITATIONS_LIFETIME = timedelta(days=7)


class _Wanted(Serializer):  # type: ignore[misc]
    email = CharField(required=False)


class NewSecret(APIView):  # type: ignore[misc]
    """A secret for the owner, or for the member whose `email` is given. A member's earlier one stops working."""

    parser_classes = (JSONParser,)  # a form on another site cannot send JSON
    permission_classes = (IsAuthenticated,)
    schema = None

    def post(self, request: Any) -> Any:
        if not people.is_owner(request.user):
            raise PermissionDenied("Only this server's first account can make a sign-in link.")
        wanted = _Wanted(data=request.data)
        wanted.is_valid(raise_exception=True)
        email = wanted.validated_data.get("email", request.user.email)
        if not (user := people.member(email)):
            raise NotFound(f"{email} is no member of this server.")
        if user == request.user:
            return Response({"secret": links.issue(email, _OWNERS_LIFETIME)}, status=201)
        links.withdraw(email)
        return Response({"secret": links.issue(email, _INVITATIONS_LIFETIME)}, status=201)


@enforce_csrf_checks  # type: ignore[untyped-decorator]
@never_cache  # type: ignore[untyped-decorator]
def sign_in(request: Any) -> Any:
    if request.method != "POST":
        return render(request, "spanmend/sign_in.html")
    email = links.spend(request.POST.get("secret", ""))
    if user := email and people.member(email):
        if request.user != user:
            request.session.flush()  # or Django would, and drop the time of login that Label Studio has just noted
        login(request, user, backend="django.contrib.auth.backends.ModelBackend")
    stream = stream_path(request.GET)
    if request.user.is_authenticated:
        return HttpResponseRedirect(stream)
    return HttpResponseRedirect(f"{reverse('user-login')}?{urlencode({'next': stream})}")
