"""What a user can choose about the search for errors."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class DetectOptions:
    """With nothing given, every detector runs, and the rules follow the corpus's types and language."""

    detector: tuple[str, ...] = ()
    rare_type: tuple[str, ...] = ()
    profile: str | None = None
    strict: bool = False
    rules_file: Path | None = None
    """A TOML file whose `[[rule]]` tables add the user's own rules."""

    def names(self, *detectors: str) -> bool:
        """Whether the user asked for any of these detectors by name."""
        given = {name.strip().lower().replace("_", "-") for listed in self.detector for name in listed.split(",")}
        return not given.isdisjoint(detectors)
