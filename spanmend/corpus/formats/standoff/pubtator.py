"""PubTator: for each article its title and abstract, and then a line for each mention and each relation."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from spanmend.corpus.files.decoding import Splice, line_end_of
from spanmend.corpus.formats.input import Input, quoted
from spanmend.corpus.formats.layout import Layout
from spanmend.corpus.formats.standoff.conventions import Claim, Ruler, Sample, fit_of, ruler_for, settle
from spanmend.corpus.formats.standoff.lines import line_extents, split_lines
from spanmend.corpus.formats.standoff.marks import Document, Mark, Part, StandoffLayout
from spanmend.corpus.model import Sentence, Spans

_HEAD = 65_536
_SIGN = re.compile(r"(?:\A|[\r\n])([^\s|]++)\|t\|[^\r\n]*+(?:\s*+\Z|[\r\n]\s*+\1(?:\|a\||\t))")
_PASSAGE = re.compile(r"([^\s|]++)\|([a-z_]++)\|")
_OFFSET = re.compile(r"[0-9]{1,12}")
_CONCEPT_SEPARATOR = re.compile(r"[|,;+]")
_ID, _START, _END, _QUOTE, _TYPE, _CONCEPT = range(6)


@dataclass
class _Article:
    id: str
    passages: list[str] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    """With `cells`: the line of each claim."""
    cells: list[list[str]] = field(default_factory=list)
    related: set[str] = field(default_factory=set)
    """The concepts that its relations name."""

    @cached_property
    def text(self) -> str:
        """Offsets count one character between two passages."""
        return " ".join(self.passages)

    @property
    def sample(self) -> Sample:
        return Sample(self.text, self.claims, self.lines)

    def add_passage(self, passage: str, line: int) -> None:
        start = self.parts[-1].end + 1 if self.parts else 0
        self.passages.append(passage)
        self.parts.append(Part(start, start + len(passage), line))

    def marks(self, ruler: Ruler) -> Iterator[Mark]:
        """A relation names concepts and not mentions, so it needs only the first mention of each."""
        unmet = set(self.related)
        for claim, line, cells in zip(self.claims, self.lines, self.cells, strict=True):
            needed_by = ""
            if unmet and (met := unmet & _concepts(cells)):
                unmet -= met
                needed_by = "a relation"
            if extent := ruler.locate(claim):
                yield Mark(*extent, cells[_TYPE].strip(), line, needed_by)


class PubTatorLayout(StandoffLayout):
    def __init__(self, source: Input, articles: Sequence[_Article]) -> None:
        convention = settle(source, (article.sample for article in articles))
        self._rulers = [ruler_for(source, article.sample, convention) for article in articles]
        documents = [
            Document(article.text, list(article.marks(ruler)), article.parts, article.id)
            for article, ruler in zip(articles, self._rulers, strict=True)
        ]
        facts = {"format": "PubTator", "encoding": source.encoded.describe(), "offsets": convention.describe()}
        super().__init__(source, documents, facts)
        self.offsets = convention.name
        self.untouched += sum(len(one.claims) for one in articles) - sum(len(one.marks) for one in documents)

    def objection(self, sentence: int, spans: Spans) -> str | None:
        encoded = self.source.encoded
        for span in spans:
            if "\t" in span.type or not encoded.can_encode(span.type):
                return f"the type {quoted(span.type)} cannot be written between tabs in {encoded.codec}"
        return super().objection(sentence, spans)

    def rewrite(self, changes: Mapping[int, Spans], appended: Sequence[Sentence] = ()) -> bytes:
        if appended:
            raise self.cannot_append("each text in a PubTator file is a published article")
        written = self.source.encoded.decode()
        articles, extents = _articles(self.source, written), line_extents(written)
        line_end, no_concept = line_end_of(written), _no_concept(articles)
        splices = []
        for number, moves in self.moves_by_document(changes).items():
            article, ruler = articles[number], self._rulers[number]
            for old, new in moves:
                if old and new:
                    start, end = extents[old.key - 1]
                    splices.append(Splice(start, end, _line(written[start:end].split("\t"), new, ruler)))
                elif old:  # with the line end before it, as the file's last line may have none
                    splices.append(Splice(extents[old.key - 2][1], extents[old.key - 1][1], ""))
                elif new:
                    end = extents[_line_before(article, ruler.measure(new.start, new.end)[0]) - 1][1]
                    splices.append(Splice(end, end, line_end + _line([article.id, *[""] * 4, *no_concept], new, ruler)))
        return self.source.encoded.splice(written, splices)


def read(source: Input) -> Layout | None:
    head = source.text[:_HEAD]
    if "|t|" not in head or not _SIGN.search(head):
        return None
    articles = _articles(source, source.text)
    # Spaces at the end of a title count, unless they were added after the annotation.
    if any(one.passages[0].endswith(" ") for one in articles):
        trimmed = _articles(source, source.text, trims=True)
        if fit_of(one.sample for one in trimmed) > fit_of(one.sample for one in articles):
            articles = trimmed
    return PubTatorLayout(source, articles)


def _articles(source: Input, written: str, *, trims: bool = False) -> list[_Article]:
    articles: list[_Article] = []
    by_id: dict[str, _Article] = {}
    for number, line in enumerate(split_lines(written), 1):
        cells = line.split("\t")
        if (article := by_id.get(cells[_ID])) and len(cells) > _QUOTE:
            if len(cells) > _TYPE and _OFFSET.fullmatch(cells[_START]) and _OFFSET.fullmatch(cells[_END]):
                article.claims.append(Claim(int(cells[_START]), int(cells[_END]), cells[_QUOTE]))
                article.lines.append(number)
                article.cells.append(cells)
                continue
            if cells[1][:1].isalpha():
                article.related.update(cell.strip() for cell in cells[2:4])
                continue
        if passage := _PASSAGE.match(line):
            name, kind = passage.groups()
            if kind == "t" or name not in by_id:
                by_id[name] = _Article(name)
                articles.append(by_id[name])
            by_id[name].add_passage(line[passage.end() :].rstrip(" \t" if trims else "\t"), number)
        elif line.strip() and not line.startswith("#"):
            raise source.error(
                f"{quoted(line)} is no PubTator passage, and no mention or relation of an article above it, such as "
                "'123<tab>0<tab>3<tab>flu<tab>Disease'. Mend or remove the line.",
                number,
            )
    return articles


def _concepts(cells: Sequence[str]) -> set[str]:
    """A composite mention has several, while a variant's single id may have bars in it."""
    concept = cells[_CONCEPT].strip() if len(cells) > _CONCEPT else ""
    return {concept, *_CONCEPT_SEPARATOR.split(concept)}


def _no_concept(articles: Sequence[_Article]) -> list[str]:
    """The cell, if any, with which this file says that a mention is linked to nothing."""
    concepts = {cells[_CONCEPT] for article in articles for cells in article.cells if len(cells) > _CONCEPT}
    return [next((blank for blank in ("-1", "-", "") if blank in concepts), "-")] if concepts else []


def _line_before(article: _Article, start: int) -> int:
    """The line after which a mention that starts there keeps the mentions in order."""
    earlier = (line for line, claim in zip(article.lines, article.claims, strict=True) if claim.start <= start)
    return max(earlier, default=article.parts[-1].line)


def _line(cells: list[str], mark: Mark, ruler: Ruler) -> str:
    cells[_TYPE] = mark.type
    if mark.key < 0:
        cells[_START], cells[_END] = map(str, ruler.measure(mark.start, mark.end))
        cells[_QUOTE] = ruler.text[mark.start : mark.end].replace("\t", " ")
    return "\t".join(cells)
