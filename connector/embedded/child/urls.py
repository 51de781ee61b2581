# mypy: disable-error-code="import-not-found, import-untyped"
"""Label Studio's routes, behind the few that we answer differently."""

from typing import Any

from core.urls import urlpatterns as stock_routes
from django.http import HttpResponseNotFound, JsonResponse
from django.urls import path, re_path
from ml.api import MLBackendDetailAPI, MLBackendListAPI
from rest_framework.exceptions import PermissionDenied

from connector.embedded.child import backends
from connector.embedded.child.additions import people, routes


class BackendList(MLBackendListAPI):  # type: ignore[misc]
    def create(self, request: Any, **route: Any) -> Any:
        return _save_owners_backend(super().create, request, **route)


class BackendDetail(MLBackendDetailAPI):  # type: ignore[misc]
    def update(self, request: Any, **route: Any) -> Any:
        return _save_owners_backend(super().update, request, **route)


def _save_owners_backend(save: Any, request: Any, **route: Any) -> Any:
    """Only the server's first account may name a backend, and doing so lets the server connect to it."""
    if not people.is_owner(request.user):
        raise PermissionDenied("Only this server's first account can connect a model.")
    with backends.trial(str(request.data.get("url", "")).strip()):
        response = save(request, **route)
    backends.approve(backends.Backend(response.data["url"], response.data["id"]))
    return response


def no_tips(request: Any) -> Any:
    """The tips are fetched from the internet, and no setting turns that off."""
    return JsonResponse({}, status=404)


def no_api_pages(request: Any) -> Any:
    """Swagger UI and ReDoc come from the internet, so under our content policy they would be blank pages."""
    words = "This page needs scripts from the internet, so it is off. The API is described in /docs/api/schema/json/"
    return HttpResponseNotFound(words, content_type="text/plain")


urlpatterns = [
    path("api/ml/", BackendList.as_view()),
    path("api/ml/<int:pk>", BackendDetail.as_view()),
    path("heidi-tips/", no_tips),
    re_path(r"^docs/api/schema/(?:swagger-ui|redoc)/$", no_api_pages),
    *routes.urlpatterns,
    *stock_routes,
]
