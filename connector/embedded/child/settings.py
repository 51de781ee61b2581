# ruff: noqa: E402, F403, F405
# mypy: ignore-errors
"""Django's settings: Label Studio's own, and what its environment variables cannot say."""

from pathlib import Path
from secrets import token_hex

from core.settings.base import *  # first and apart: the import below reads these settings while it loads

from spanmend.files import write_atomically

for queue in RQ_QUEUES.values():  # Label Studio would use any Redis that it finds on this machine
    del queue["HOST"], queue["PORT"]
    queue["UNIX_SOCKET_PATH"] = str(Path(BASE_DATA_DIR) / "no-redis")

# One in fifty of Label Studio's own keys starts with "$". It cannot read those back, so a restart logs all out.
if not (key_file := Path(BASE_DATA_DIR) / ".env").exists():
    write_atomically(key_file, f"SECRET_KEY={token_hex(32)}\n".encode(), private=True)

from label_studio.core.settings.label_studio import *

SESSION_COOKIE_NAME = get_env("SESSION_COOKIE_NAME", "sessionid")
if DJANGO_DB == DJANGO_DB_SQLITE:  # docker-compose.yml uses these settings too, on PostgreSQL
    DATABASES["default"]["CONN_MAX_AGE"] = None
    DATABASES["default"]["OPTIONS"] = {
        "timeout": 30,
        "transaction_mode": "IMMEDIATE",
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;",
    }

# Under Compose, Django's web server would log each of our polls, and the secret in each sign-up link.
LOGGING["loggers"]["django.server"] = {"level": "WARNING"}

ROOT_URLCONF = "connector.embedded.child.urls"
TEMPLATES[0]["DIRS"].insert(0, str(Path(__file__).with_name("additions") / "templates"))
MIDDLEWARE = [
    "connector.embedded.child.guard.guard_connections",
    "connector.embedded.child.content_policy.add_content_policy",
    "connector.embedded.child.additions.announcement.announce",
    *MIDDLEWARE,
]
# The guard decides what the server can reach. Label Studio's banned ranges would only shut out the owner's backend.
USE_DEFAULT_BANNED_SUBNETS = False
USER_ADDITIONAL_BANNED_SUBNETS = []
