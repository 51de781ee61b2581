"""Sentences from formats that give each token a tag."""

from collections.abc import Callable, Sequence
from itertools import repeat

from spanmend.corpus.formats.input import Input
from spanmend.corpus.formats.tagging import NOT_ANNOTATED, Tagging, TagReading, read_tags
from spanmend.corpus.model import MalformedTag, RecordId, Sentence
from spanmend.corpus.schemes import SCHEMES, scheme_named


class Words(dict[str, str]):
    """Each distinct cell as a token, so that it is cleaned once and stored once."""

    def __init__(self, clean: Callable[[str], str] = str) -> None:
        self.clean = clean

    def __missing__(self, cell: str) -> str:
        token = self[cell] = self.clean(cell) or " "  # an empty token could be neither seen nor selected
        return token


class Tagged:
    """Tokens and tags, gathered until the whole file can say which scheme it is in."""

    def __init__(self) -> None:
        self.tokens: list[tuple[str, ...]] = []
        self.tags: list[list[str]] = []
        self.lines: list[Sequence[int]] = []
        self.documents: list[int] = []
        self.records: dict[int, RecordId] = {}
        """The ids of the documents that have one."""
        self.titles: list[int] = []
        """Lines with no tag that were taken for the start of a document."""

    def add(self, tokens: Sequence[str], tags: list[str], lines: Sequence[int], document: int = 0) -> None:
        """Add a sentence. `lines` has the line of each token, or only one for all."""
        self.tokens.append(tuple(tokens))
        self.tags.append(tags)
        self.lines.append(lines)
        self.documents.append(document)

    def read(self, source: Input, usual_scheme: str = "BIO", further: Sequence[Sequence[str]] = ()) -> TagReading:
        """`further` are more runs of tags in the same scheme. Their mentions come after those of the sentences."""
        given = scheme_named(source.options.scheme) if source.options.scheme else None
        usual = source.like.tagging if source.like else Tagging(SCHEMES[usual_scheme])
        dash_is_unannotated = not source.guesses.as_before_documents
        reading = read_tags([*self.tags, *further], given, usual, dash_is_unannotated=dash_is_unannotated)
        others_show_outside = dash_is_unannotated and source.like is not None and usual.outside != NOT_ANNOTATED
        if others_show_outside and all(set(tags) == {NOT_ANNOTATED} for tags in self.tags):
            return reading._replace(notation=usual, unannotated=range(len(self.tags)))
        return reading

    def sentences(self, reading: TagReading) -> list[Sentence]:
        firsts = [lines[0] for lines in self.lines]
        records = map(self.records.get, self.documents)
        fields = (self.tokens, reading.spans, firsts, self.documents, repeat(()), repeat(None), records)
        sentences: list[Sentence] = list(map(Sentence, *fields))
        for place in reading.unannotated:
            sentences[place] = sentences[place]._replace(unannotated=True)
        for place, problems in reading.problems.items():
            lines = self.lines[place]
            malformed = tuple(MalformedTag(at, lines[min(at, len(lines) - 1)], problem) for at, problem in problems)
            sentences[place] = sentences[place]._replace(malformed=malformed)
        return sentences
