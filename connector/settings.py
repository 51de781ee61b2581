"""The settings file. Its keys are the names of flags; a flag or an environment variable overrides it."""

import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from spanmend.errors import SpanmendError

SETTINGS_FILE = Path("spanmend.toml")


def read_settings(known: Collection[str]) -> dict[str, Any]:
    """The file's values by flag name, less its `[[rule]]` tables, which the detectors read."""
    if not SETTINGS_FILE.exists():
        return {}
    try:
        written = tomllib.loads(SETTINGS_FILE.read_text("utf-8-sig"))
    except ValueError as error:
        raise SpanmendError(f"{SETTINGS_FILE}: {error}. Mend it as TOML, saved in UTF-8.") from error
    settings = {key.replace("_", "-"): value for key, value in written.items() if key != "rule"}
    for key in settings.keys() - set(known):
        raise SpanmendError(f"{SETTINGS_FILE}: {key!r} is not a setting. Use the name of a flag, without its dashes.")
    return settings
