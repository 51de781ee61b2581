"""Evidence for the ranking that comes from outside the corpus under review."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class RankOptions:
    """All of it is optional."""

    reference: tuple[Path, ...] = ()
    predictions: tuple[Path, ...] = ()
    encoder: str | None = None
