"""Where a flag that was not given takes its value from: the environment, and then `spanmend.toml`."""

import tomllib
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import typer

from spanmend.errors import SpanmendError

SETTINGS_FILE = Path("spanmend.toml")
_LABEL_STUDIO_VARIABLES = {"url": "LABEL_STUDIO_URL"}


def apply_settings(context: typer.Context) -> None:
    """Give every command's options their variable, such as SPANMEND_OVERLAP, and their value from the file."""
    options = list(_settable_options(context.command))
    settings = _read_file({flag for flag, _ in options})
    for flag, option in options:
        option.envvar = _LABEL_STUDIO_VARIABLES.get(flag, f"SPANMEND_{flag.upper().replace('-', '_')}")
        option.show_envvar = False
        if flag in settings:
            value = settings[flag]
            if isinstance(value, list) and not option.multiple:
                raise SpanmendError(f"{SETTINGS_FILE}: {flag} takes one value, not the list {value}.")
            listed = value if isinstance(value, list) else [value]
            # As text, so that it is checked and converted just as a flag is.
            option.default = [str(one) for one in listed] if option.multiple else str(value)


def _settable_options(command: Any) -> Iterator[tuple[str, Any]]:
    for subcommand in getattr(command, "commands", {}).values():
        yield from _settable_options(subcommand)
        for option in subcommand.params:
            flag = option.opts[0]
            # The user's files are replaced only when a command says so, and `output` means the corrected folder.
            if flag.startswith("--") and flag != "--in-place" and (flag != "--output" or option.metavar == "DIR"):
                yield flag[2:], option


def _read_file(known: set[str]) -> dict[str, Any]:
    """The file's values by flag name, less its `[[rule]]` tables, which the detectors read."""
    if not SETTINGS_FILE.exists():
        return {}
    try:
        written = tomllib.loads(SETTINGS_FILE.read_text("utf-8-sig"))
    except ValueError as error:
        raise SpanmendError(f"{SETTINGS_FILE}: {error}. Mend it as TOML, saved in UTF-8.") from error
    settings = {key.replace("_", "-"): value for key, value in written.items() if key != "rule"}
    for key in sorted(settings.keys() - known):
        close = get_close_matches(key, known, 1)
        remedy = f"Did you mean {close[0]!r}?" if close else "Use the name of a flag, without its dashes."
        raise SpanmendError(f"{SETTINGS_FILE}: {key!r} is not a setting. {remedy}")
    return settings
