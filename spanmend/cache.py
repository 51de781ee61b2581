"""Results of slow work, kept in a folder under a key made from everything that they depend on."""

import hashlib
import io
import json
import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from spanmend.files import write_atomically

_VERSION = 1
type Arrays = dict[str, NDArray[Any]]


def packed(value: object) -> NDArray[np.uint8]:
    """Anything that JSON can hold, as an array."""
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def unpacked(array: NDArray[np.uint8]) -> Any:
    return json.loads(array.tobytes())


class CacheEntry:
    """The folder keeps the latest entry of each name, and no pickle. Without a folder, nothing is kept."""

    def __init__(self, folder: Path | None, name: str, inputs: Iterable[str | bytes]) -> None:
        digest = hashlib.sha256()
        for part in inputs if folder else ():
            digest.update(
                hashlib.sha256(part.encode(errors="surrogatepass") if isinstance(part, str) else part).digest()
            )
        self._name, self._path = name, folder and folder / f"{name}-v{_VERSION}-{digest.hexdigest()[:32]}.npz"

    def load(self) -> Arrays | None:
        """None if it is missing or damaged."""
        if self._path is None:
            return None
        try:
            with self._path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
                return dict(stored)
        except OSError, ValueError, EOFError, BadZipFile:
            return None

    def save(self, arrays: Arrays) -> None:
        if self._path is None:
            return
        name, folder = self._name, self._path.parent
        try:
            for stale in (*folder.glob(f"{name}-v*.npz"), *folder.glob(f".{name}-v*")):
                stale.unlink()
            data = io.BytesIO()
            np.savez(data, allow_pickle=False, **arrays)
            write_atomically(self._path, data.getbuffer(), private=True)  # findings quote the text
        except OSError as error:
            logging.getLogger(__name__).warning(f"Could not keep the {name} in {folder} ({error.strerror}). Going on.")
