"""Raw text, in any script, as tokens that remember their offsets."""

import re
from collections.abc import Iterable

from spanmend.corpus.model import Sentence, Text

_TOKEN = re.compile(r"[\u3001-\u30ff\u3400-\u9fff]|['’]s\b|[^\W\u3001-\u30ff\u3400-\u9fff]+|\S")


def tokenize(text: str, boundaries: Iterable[int] = ()) -> Sentence:
    """The text as a sentence with no spans, in which no token straddles one of the `boundaries`."""
    cuts = sorted({0, len(text), *boundaries})
    offsets = tuple(m.span() for a, b in zip(cuts, cuts[1:]) for m in _TOKEN.finditer(text, a, b))
    return Sentence(tuple(text[start:end] for start, end in offsets), source=Text(text, offsets))
