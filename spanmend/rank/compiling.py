"""Machine code for the loops that NumPy cannot express. Importing a module that uses this starts Numba."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, cast
from zlib import crc32

from numba import njit


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """The function as machine code, kept on disk: beside the source, or else in the user's cache folder."""
    options = {"fastmath": True, "nogil": True, "error_model": "numpy"}
    # Numba names its cache files after the function, and fails on an earlier release's if a class has been renamed.
    function.__qualname__ += f"_{crc32(Path(function.__code__.co_filename).read_bytes()):08x}"
    try:
        return cast(Function, njit(cache=True, **options)(function))
    except RuntimeError:  # neither folder can be written
        return cast(Function, njit(**options)(function))
