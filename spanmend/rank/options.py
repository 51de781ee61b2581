"""Evidence for the ranking that comes from outside the corpus under review."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class RankOptions:
    """All of it is optional. Each field is the flag of the same name."""

    reference: tuple[Path, ...] = ()
    predictions: tuple[Path, ...] = ()
    encoder: str | None = None
    model: tuple[str, ...] = ()
    map_type: tuple[str, ...] = ()
    ask: str | None = None
    ask_model: str | None = None
    ask_limit: int | None = None
    guidelines: Path | None = None

    @property
    def has_slow_sources(self) -> bool:
        return bool(self.encoder or self.model or self.ask)
