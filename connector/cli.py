"""The `spanmend` program: its commands, and how their errors reach the user."""

import atexit
import gc
import sys
from importlib import import_module
from typing import Annotated

import typer

from connector.commands.options import with_bundles
from connector.settings import apply_settings
from connector.terminal.console import say
from spanmend.errors import SpanmendError

# Each is a module of `connector.commands` with a function of the same name; `patch make` is `patch.make`.
COMMANDS = (
    *("demo", "review", "push", "pull", "apply", "status", "invite", "withdraw", "log", "backend"),
    *("scan", "find", "relabel", "conventions", "hardeval", "mentions", "check"),
    *("stats", "report", "score", "impact", "simulate"),
)
PATCH_COMMANDS = ("make", "apply")


def build_app() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback()(_start)
    for name in COMMANDS:
        app.command(name)(with_bundles(getattr(import_module(f"connector.commands.{name}"), name)))
    patch = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
    for name in PATCH_COMMANDS:
        patch.command(name)(with_bundles(getattr(import_module("connector.commands.patch"), name)))
    app.add_typer(patch, name="patch", help="Share corrections as a file that holds none of the text.")
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("spanmend"))
        raise typer.Exit


def _start(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Find the annotation errors in a named-entity corpus, review them in Label Studio, and write the fixes back."""
    apply_settings(context)


def main() -> None:
    gc.set_threshold(200_000, 20, 50)  # a corpus is millions of objects that stay; looking through them costs seconds
    atexit.register(gc.freeze)  # and Python would do so several more times on its way out
    # Corpora hold bytes that no encoding explains; they must not stop a listing.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        build_app()(prog_name="spanmend")
    except SpanmendError as error:
        say(f"spanmend: {error}")
        sys.exit(2)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        say(f"spanmend: {place}{error.strerror or error}. Check the path, its permissions and the free space.")
        sys.exit(2)
