"""The addresses of our additions. Those that Label Studio has too take the place of its own."""

from pathlib import Path

from django.urls import path, re_path
from django.views.decorators.cache import cache_control
from django.views.static import serve

from connector.embedded.child.additions import drafts, invitation, sign_in, stream, verdict_column

_serve_current = cache_control(no_cache=True)(serve)  # a browser's copy may be from another release

urlpatterns = [
    path("api/spanmend/sign-in-secrets/", sign_in.NewSecret.as_view()),
    path("spanmend/sign-in/", sign_in.sign_in),
    path("spanmend/stream/", stream.go_to_stream),
    re_path(
        r"^spanmend/(?P<path>\w+\.(?:js|css))$", _serve_current, {"document_root": Path(__file__).with_name("browser")}
    ),
    re_path(r"^api/dm/actions/?$", stream.Actions.as_view()),
    re_path(r"^api/tasks/?$", verdict_column.Tasks.as_view()),
    path("api/tasks/<int:pk>/drafts", drafts.Drafts.as_view()),
    path("api/tasks/<int:pk>/annotations/<int:annotation_id>/drafts", drafts.Drafts.as_view()),
    path("api/invite/reset-token", invitation.ResetOnPurpose.as_view()),
]
