"""Where a flag that was not given takes its value from: the environment, and then `spanmend.toml`.

The environment is the user's own. The file may have come with a cloned corpus, so it can set only the flags that are
listed here. Never list one that names a server, a port, a project or a model, or that asks for a one-off action.
"""

import os
import tomllib
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import typer

from spanmend.corpus.files.remote import as_address
from spanmend.errors import SpanmendError

SETTINGS_FILE = Path("spanmend.toml")
_LABEL_STUDIO_VARIABLES = {"url": "LABEL_STUDIO_URL"}

# What the file may set in any command, since these flags mean the same everywhere.
_SHARED_SETTINGS = {
    *("encoding", "scheme", "column", "labels", "train", "dev", "test"),
    *("offsets", "whole-records", "with-unannotated", "exclude"),
    *("detector", "rare-type", "profile", "strict", "rules-file", "skip-rule"),
    *("reference", "predictions", "map-type", "guidelines"),
    *("overlap", "overlap-share", "policy", "extra-type", "groups", "lists", "audit"),
    *("workspace", "browser", "json", "format"),
}
# What it may set in one command only. Another command's flag of the same name may be far from harmless.
_OWN_SETTINGS = {
    "demo": {"folder"},
    "review": {"output"},
    "push": {"limit", "all"},
    "apply": {"output"},
    "log": {"verdicts"},
    "scan": {"limit", "fail-above"},
    "mentions": {"type", "containing", "surprising", "top", "csv"},
    "check": {"fail-on-malformed"},
    "stats": {"by"},
    "report": {"title", "no-text", "no-impact"},
    "score": {"mode", "predicted-column"},
    "impact": {"trainer", "preset", "seeds", "epochs", "by", "jobs"},
    "simulate": {"truth", "log", "noise", "batch", "seed"},
}
# `format` means a style of table everywhere else.
_TYPED_ONLY = {("scan", "format")}
_FILE_SETTINGS = _SHARED_SETTINGS.union(*_OWN_SETTINGS.values())

# Paths that the file must keep inside the current folder: we write there, or copy what is there into the corpus or
# to a language model.
_WRITTEN_PATHS = ("workspace", "output", "folder", "log")
_FREE_TEXTS = ("title", "containing")
_CORPUS_PATHS = ("train", "dev", "test", "labels", "guidelines")


def apply_settings(context: typer.Context) -> None:
    """Give every command's options their variable, such as SPANMEND_OVERLAP, and their value from the file."""
    options = list(_options(context.command))
    variables: dict[str, str | None] = {}
    for names, flag, option in options:
        option.envvar, option.show_envvar = _variable(names[0], flag, option), False
        variables[flag] = variables.get(flag) or option.envvar
    settings = _read_file()
    for flag, value in settings.items():
        _check_flag(flag, variables)
        for one in _as_texts(value):
            _check_path(flag, one, variables[flag])

    context.default_map = {}
    for names, flag, option in options:
        is_shared = flag in _SHARED_SETTINGS and (names[0], flag) not in _TYPED_ONLY
        if flag in settings and (is_shared or flag in _OWN_SETTINGS.get(" ".join(names), ())):
            value = settings[flag]
            if isinstance(value, list) and not option.multiple:
                raise SpanmendError(f"{SETTINGS_FILE}: {flag} takes one value, not the list {value}.")
            defaults = context.default_map
            for name in names:
                defaults = defaults.setdefault(name, {})
            defaults[option.name] = _as_texts(value) if option.multiple else str(value)


def _options(group: Any, names: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str, Any]]:
    """Each option with its command's names, such as ("patch", "make"), and its flag without the dashes."""
    for name, command in getattr(group, "commands", {}).items():
        yield from _options(command, (*names, name))
        for option in command.params:
            if option.opts[0].startswith("--"):
                yield (*names, name), option.opts[0].removeprefix("--"), option


def _variable(command: str, flag: str, option: Any) -> str | None:
    # The user's files are replaced only when a command says so, and `output` means the corrected folder.
    if flag == "in-place" or (flag == "output" and option.metavar != "DIR"):
        return None
    if (command, flag) in _TYPED_ONLY:
        return None
    if command in ("find", "relabel") and flag not in _SHARED_SETTINGS:  # what they act on is always typed
        return None
    return _LABEL_STUDIO_VARIABLES.get(flag, f"SPANMEND_{flag.upper().replace('-', '_')}")


def _read_file() -> dict[str, Any]:
    """The file's values by flag name, less its `[[rule]]` tables, which the detectors read."""
    if not SETTINGS_FILE.exists():
        return {}
    try:
        written = tomllib.loads(SETTINGS_FILE.read_text("utf-8-sig"))
    except ValueError as error:
        raise SpanmendError(f"{SETTINGS_FILE}: {error}. Mend it as TOML, saved in UTF-8.") from error
    return {key.replace("_", "-"): value for key, value in written.items() if key != "rule"}


def _as_texts(value: object) -> list[str]:
    """As text, so that a value is checked and converted just as a flag's is."""
    return [str(one) for one in (value if isinstance(value, list) else [value])]


def _check_flag(flag: str, variables: Mapping[str, str | None]) -> None:
    if flag not in variables:
        close = get_close_matches(flag, _FILE_SETTINGS, 1)
        remedy = f"Did you mean {close[0]!r}?" if close else "Use the name of a flag, without its dashes."
        raise SpanmendError(f"{SETTINGS_FILE}: {flag!r} is not a setting. {remedy}")
    if flag not in _FILE_SETTINGS:
        raise _refusal(f"{flag!r} is not a setting that this file may hold", flag, variables[flag])


def _check_path(flag: str, value: str, variable: str | None) -> None:
    if flag not in _FREE_TEXTS and as_address(Path(value)):
        raise _refusal(f"{flag} = {value!r} must not name a server", flag, variable)
    if flag not in (*_WRITTEN_PATHS, *_CORPUS_PATHS):
        return
    here = Path.cwd().resolve()
    # Links are followed, since a clone can bring those too. Unlike Path.resolve, realpath bears a loop of them.
    if "\0" in value or not (path := Path(os.path.realpath(value))).is_relative_to(here):
        raise _refusal(f"{flag} = {value!r} must stay inside the current folder", flag, variable)
    # Other programs run what they find in places such as .git and .venv. Only a workspace is hidden by custom.
    below = path.relative_to(here).parts
    must_be_visible = below[:-1] if flag == "workspace" else below
    if flag in _WRITTEN_PATHS and any(name.startswith(".") for name in must_be_visible):
        raise _refusal(f"{flag} = {value!r} must not lead to a hidden file or folder", flag, variable)


def _refusal(problem: str, flag: str, variable: str | None) -> SpanmendError:
    instead = f"give --{flag} or set {variable}" if variable else f"give --{flag}"
    return SpanmendError(
        f"{SETTINGS_FILE}: {problem}, since the file may have come with someone else's corpus. "
        f"Remove that line, and if it is what you want, {instead}."
    )
