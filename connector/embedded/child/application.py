"""Loading Label Studio as a WSGI application, with its first account in place, and serving it."""

import gc
import hashlib
import os
import socket
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from connector.embedded.account import Account
from connector.embedded.child.additions.task_ids import never_reuse_ids
from connector.embedded.child.database import prepare_database
from spanmend.progress import Progress

_STEP = "Starting Label Studio"


def load(folder: Path, cache: Path, account: Account, names: list[str], lock_seconds: int, progress: Progress) -> Any:
    gc.disable()  # loading makes millions of objects that all stay: collecting among them only costs time
    progress(_STEP, 0)
    _configure(folder, names, lock_seconds)

    from django.core.wsgi import get_wsgi_application

    # Label Studio needs neither, but NLTK loads both for a second if it finds them.
    sys.modules.update(scipy=None, sklearn=None)  # type: ignore[call-overload]
    # The feature flags are JSON, which the flag library would read with a far slower YAML parser.
    vars(import_module("ldclient.impl.integrations.files.file_data_source"))["have_yaml"] = False
    application = get_wsgi_application()
    import_module("core.urls")  # before the database: some models are defined only by this import
    progress(_STEP, 0.6)
    prepare_database(cache, progress)
    never_reuse_ids()
    _ensure_account(account)
    gc.freeze()
    gc.enable()
    return application


def serve(application: Any, sockets: list[socket.socket]) -> None:
    import waitress

    waitress.serve(application, sockets=sockets, threads=8, connection_limit=200, _quiet=True)


def _configure(folder: Path, names: list[str], lock_seconds: int) -> None:
    options = {
        "BASE_DATA_DIR": str(folder),
        "ALLOWED_HOSTS": ",".join(names),
        "CORS_ALLOW_ALL_ORIGINS": "false",
        "DISABLE_SIGNUP_WITHOUT_LINK": "true",
        "LOCAL_FILES_SERVING_ENABLED": "false",
        "COLLECT_ANALYTICS": "false",
        "LATEST_VERSION_CHECK": "false",
        "SENTRY_DSN": "",
        "FRONTEND_SENTRY_DSN": "",
        "TASK_LOCK_TTL": str(lock_seconds),
        "EDITOR_KEYMAP": '{"annotation:submit": {"key": "enter", "mac": "enter"}}',
        # Browsers share cookies between the ports of one host, so each workspace names its own.
        "SESSION_COOKIE_NAME": f"session-{hashlib.sha256(os.fsencode(folder)).hexdigest()[:12]}",
    }
    os.environ.update({f"LABEL_STUDIO_{name}": value for name, value in options.items()})
    os.environ.update(
        DJANGO_SETTINGS_MODULE="connector.embedded.child.settings",
        LOG_LEVEL="WARNING",
        XDG_CONFIG_HOME=str(folder),
        OPENBLAS_NUM_THREADS="1",
        GIT_DIR=os.devnull,  # or it takes its version from whatever repository it is installed in, and saves that
    )
    package = find_spec("label_studio")
    assert package is not None and package.origin is not None
    sys.path.insert(0, str(Path(package.origin).parent))  # its apps import each other by their bare names


def _ensure_account(account: Account) -> None:
    """Make the database agree with the account file, whichever of the two is new."""
    from django.apps import apps
    from django.db import transaction

    users, tokens = apps.get_model("users.User").objects, apps.get_model("authtoken.Token").objects
    organizations = apps.get_model("organizations.Organization")
    with transaction.atomic():
        user = users.filter(email=account.email).first() or users.create_user(email=account.email)
        if not tokens.filter(user=user, key=account.token).exists():
            user.set_password(account.password)
            tokens.filter(user=user).delete()
            tokens.create(user=user, key=account.token)
        organization = organizations.objects.first() or organizations.create_organization(user, title="spanmend")
        organization.jwt.legacy_api_tokens_enabled = True
        organization.jwt.save()
        user.active_organization, user.allow_newsletters = organization, False
        user.save()
