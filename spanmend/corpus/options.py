"""What a user can say about their files where reading alone cannot tell."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ReadOptions:
    """Everything is detected unless it is given here."""

    encoding: str | None = None
    scheme: str | None = None
    column: str | None = None
    """The tag column or field: its name, or its number from 1."""
    labels: str | None = None
    """The names of integer tags, in order and separated by commas, or a file that lists them."""
    train: tuple[Path, ...] = ()
    dev: tuple[Path, ...] = ()
    test: tuple[Path, ...] = ()

    @property
    def split_paths(self) -> tuple[Path, ...]:
        """The files and folders that were given as a split. They belong to the corpus too."""
        return (*self.train, *self.dev, *self.test)
