"""Being written."""

from spanmend.corpus.formats.input import Input
from spanmend.corpus.formats.layout import Layout


def read(source: Input) -> Layout | None:
    return None
