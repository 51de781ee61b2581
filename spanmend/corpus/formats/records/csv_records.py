"""Being written."""

from spanmend.corpus.formats.input import Input
from spanmend.corpus.formats.records.container import Container


def open_csv(source: Input) -> Container | None:
    return None
