"""A Label Studio project's address in the place of a path.

The library calls no server. A plug-in, which the connector provides, mirrors the project into a file that is read like
any other.
"""

import os
import re
from functools import cache
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any, NamedTuple

from spanmend.corpus.options import ReadOptions
from spanmend.progress import Progress

if TYPE_CHECKING:  # every command imports this module, and `--help` must stay quick
    from spanmend.corpus.formats.input import Guesses

_ADDRESS = re.compile(r"(?i)(https?):/+(.+)")


class Mirror(NamedTuple):
    """A project as a JSON export, and what its labelling config says about reading that."""

    address: str
    identity: str
    """Tells the project from any other, at whatever address."""
    path: Path
    guesses: Guesses
    types: tuple[str, ...]


def as_address(path: PurePath | str) -> str | None:
    """The address that stands where a path may, even if `Path` has made its two slashes one."""
    found = _ADDRESS.fullmatch(path if isinstance(path, str) else path.as_posix())
    return f"{found[1].lower()}://{found[2]}" if found and not os.path.lexists(path) else None


def mirror(address: str, options: ReadOptions, progress: Progress) -> Mirror:
    """The project as it is now."""
    mirrored: Mirror = plug_in().mirror(address, options, progress)
    return mirrored


@cache
def plug_in() -> Any:
    from importlib.metadata import distribution

    (entry,) = distribution("spanmend").entry_points.select(group="spanmend", name="projects")
    return entry.load()
