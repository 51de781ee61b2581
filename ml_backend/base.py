"""`LabelStudioMLBase`, imported without its side effects.

Its module loads torch where that is installed, which takes seconds, and then switches the whole process to `spawn`.
"""

import sys
import warnings

_TORCH = "torch.multiprocessing"
_loaded = sys.modules.get(_TORCH)
sys.modules[_TORCH] = None  # type: ignore[assignment]
try:
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):  # from a library of its
        from label_studio_ml.model import LabelStudioMLBase
finally:
    del sys.modules[_TORCH]
    if _loaded is not None:
        sys.modules[_TORCH] = _loaded

__all__ = ["LabelStudioMLBase"]
