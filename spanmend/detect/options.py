"""What a user can choose about the search for errors."""

from collections.abc import Collection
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
    skip_rule: tuple[str, ...] = ()
    """Rules or detectors to switch off: each a name, or `NAME:TYPE` for one type."""

    def named(self, whole: Collection[str] = ()) -> dict[str, str]:
        """What `--detector` names: by plain spelling, as it was typed. A comma parts names, except those in `whole`."""
        names = (name for given in self.detector for name in ([given] if plain(given) in whole else given.split(",")))
        return {plain(name): name.strip() for name in names}

    def names(self, *detectors: str) -> bool:
        """Whether the user asked for any of these detectors by name."""
        return not self.named().keys().isdisjoint(detectors)

    def allows(self, detector: str) -> bool:
        """Whether a detector that runs by default is to run."""
        return not self.detector or self.names(detector)


def plain(name: str) -> str:
    return name.strip().lower().replace("_", "-")
