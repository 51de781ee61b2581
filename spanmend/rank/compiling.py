"""Machine code for the loops that NumPy cannot express. Importing a module that uses this starts Numba."""

from collections.abc import Callable
from typing import Any, cast

from numba import njit


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """The function as machine code, kept on disk: beside the source, or else in the user's cache folder."""
    options = {"fastmath": True, "nogil": True, "error_model": "numpy"}
    try:
        return cast(Function, njit(cache=True, **options)(function))
    except RuntimeError:  # neither folder can be written
        return cast(Function, njit(**options)(function))
