"""What a user can say about their files where reading alone cannot tell."""

from dataclasses import dataclass, replace
from pathlib import Path

ALL_COLUMNS = "all"


@dataclass(frozen=True)
class ReadOptions:
    """Everything is detected unless it is given here."""

    encoding: str | None = None
    scheme: str | None = None
    column: str | None = None
    """The tag column or field: its name, or its number from 1. ALL_COLUMNS reads several as nested mentions."""
    labels: str | None = None
    """The names of integer tags, in order and separated by commas, or a file that lists them."""
    train: tuple[Path, ...] = ()
    dev: tuple[Path, ...] = ()
    test: tuple[Path, ...] = ()
    offsets: str | None = None
    """How offsets count: names from `formats.standoff.conventions`, separated by commas."""
    whole_records: bool = False
    """Cut sentences only where the file does: at the end of a record, or of a line in brat."""
    with_unannotated: bool = False
    """Also read what nobody has annotated: from its prediction if it has one, or else as having no mentions."""
    exclude: tuple[str, ...] = ()
    """Glob patterns for files and folders to leave out."""

    @property
    def has_all_columns(self) -> bool:
        return (self.column or "").casefold() == ALL_COLUMNS

    @property
    def split_paths(self) -> tuple[Path, ...]:
        """The files and folders that were given as a split. They belong to the corpus too."""
        return (*self.train, *self.dev, *self.test)

    @property
    def without_splits(self) -> ReadOptions:
        """For other files that are to be read in the same way."""
        return replace(self, train=(), dev=(), test=())
