"""Finding out, once, how a workspace of format 2 or before had read one of its files."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from spanmend.corpus.files.earlier import earlier_readings
from spanmend.corpus.formats.input import Guesses
from spanmend.corpus.model import Corpus, CorpusFile
from spanmend.corpus.options import ReadOptions
from spanmend.errors import CorpusError
from spanmend.review.record.anchors import FileIndex
from spanmend.review.record.records import Item

Read = Callable[[ReadOptions, Guesses], CorpusFile]


def reading_to_keep(read: Read, options: ReadOptions, items: Sequence[Item]) -> CorpusFile | None:
    """The file in the earlier reading that fits most of these tasks' items, or None if today's is as good."""
    today = None
    with suppress(CorpusError):
        today = read(options, Guesses())
    if today and _reads_as_it_always_did(today) and _count_found(today, items) == len(items):
        return None
    best, most = None, -1
    for corpus in earlier_readings(lambda *way: Corpus([read(*way)]), options):
        (file,) = corpus.files
        if (found := _count_found(file, items)) > most:
            best, most = file, found
        if most == len(items):
            break
    return None if today and best and _has_mentions(today) and _labellings(today) == _labellings(best) else best


def _reads_as_it_always_did(file: CorpusFile) -> bool:
    return not file.layout.source.cutter.was_used and file.layout_places is None and _has_mentions(file)


def _has_mentions(file: CorpusFile) -> bool:
    """One that has none may be left out as unannotated once it stands among the others."""
    return any(sentence.spans for sentence in file.sentences)


def _labellings(file: CorpusFile) -> list[object]:
    return [(sentence.tokens, sentence.spans, sentence.source) for sentence in file.sentences]


def _count_found(file: CorpusFile, items: Sequence[Item]) -> int:
    index = FileIndex(file.name, file.sentences)
    places = ((index.find(item.anchor), item) for item in items)
    return sum(place is not None and file.without_inner(place) == item.original for place, item in places)
