# ruff: noqa: E402, F403, F405
"""Django's settings for the oldest supported Label Studio: its own, less the outside calls that have no switch.

The server imports this file in its own environment, where spanmend is not installed.
"""

from pathlib import Path

from core.settings import base  # first and apart: the import below reads these settings while it loads

base.LATEST_VERSION_CHECK = False
for queue in base.RQ_QUEUES.values():  # it would use any Redis that it finds on this machine
    del queue["HOST"], queue["PORT"]
    queue["UNIX_SOCKET_PATH"] = str(Path(base.BASE_DATA_DIR) / "no-redis")

from core.settings.base import *
from label_studio.core.settings.label_studio import *

MIDDLEWARE.insert(0, f"{__name__}.without_outside_content")


def without_outside_content(respond):
    """The server fetches its tips from the internet, and old pages load Google's scripts even with analytics off."""
    from django.http import JsonResponse

    def respond_offline(request):
        response = JsonResponse({}, status=404) if request.path.startswith("/heidi-tips") else respond(request)
        response["Content-Security-Policy"] = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:"
        return response

    return respond_offline
