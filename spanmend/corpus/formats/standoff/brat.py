"""brat standoff: a text, with a sentence on each line, and an .ann file of offsets into it. Only the latter changes."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from spanmend.corpus.edits import Edit
from spanmend.corpus.files.decoding import Encoded, Splice, line_end_of
from spanmend.corpus.formats.input import Input, quoted
from spanmend.corpus.formats.layout import Layout
from spanmend.corpus.formats.standoff.conventions import Claim, Ruler, Sample, fit_of, ruler_for, settle
from spanmend.corpus.formats.standoff.marks import Document, Mark, Part, StandoffLayout
from spanmend.corpus.limits import MAX_FILE_BYTES
from spanmend.corpus.model import Sentence, Span, Spans

_LINE = re.compile(r"([^\r\n]*+)(\r*+\n|\r|$)")
_OFFSETS = r"[0-9]{1,12}"
_MENTION = re.compile(
    rf"(?P<id>T\S*+)[ \t]++(?P<type>\S++) ++(?P<start>{_OFFSETS}) ++(?P<end>{_OFFSETS})"
    r"(?P<more>;[0-9 ;]*+)?(?:(?:\t| +)(?P<quote>.*))?"
)
_REFERENCE = re.compile(r"(?<=[ :])T\S*+")


class _Line(NamedTuple):
    start: int
    end: int
    """After the line end."""
    text: str
    number: int


class BratLayout(StandoffLayout):
    def __init__(self, source: Input, document: Document, ruler: Ruler) -> None:
        companion = source.path.with_suffix(".txt")
        facts = {"format": "brat", "encoding": source.encoded.describe(), "text_file": companion.name}
        super().__init__(source, [document], facts | {"offsets": ruler.convention.describe()})
        self.encoded, self.text, self.ruler, self.companions = source.encoded, document.text, ruler, (companion,)
        self.offsets = ruler.convention.name

    def objection(self, sentence: int, spans: Spans) -> str | None:
        for _, mark in self.moves(sentence, spans):
            if mark and len(mark.type.split()) > 1:
                return f"brat does not allow a space in a type such as {mark.type!r}"
            if mark and not self.encoded.can_encode(mark.type + self.text[mark.start : mark.end]):
                return f"the {mark.type} mention cannot be written in {self.encoded.codec}, this file's encoding"
        return super().objection(sentence, spans)

    def rewrite(self, changes: Mapping[int, Spans], appended: Sequence[Sentence] = ()) -> bytes:
        if appended:
            raise self.cannot_append("brat's text is never changed")
        written = self.encoded.decode()
        lines = list(_lines(written))
        mentions = {line.number: found for line, found in _mentions(lines)}
        fresh = _fresh_ids(lines)
        splices: list[Splice] = []
        deleted: set[str] = set()
        added: list[str] = []
        for old, new in (move for change in sorted(changes.items()) for move in self.moves(*change)):
            if old:
                line, found = lines[old.key - 1], mentions[old.key]
                splices += self._redrawn(line, found, new) if new else [Splice(line.start, line.end, "")]
                deleted |= set() if new else {found["id"]}
            elif new:
                start, end = self.ruler.measure(new.start, new.end)
                added.append(f"{next(fresh)}\t{new.type} {start} {end}\t{self.text[new.start : new.end]}")
        # As in brat itself, a mention's attributes and notes go with it.
        splices += [Splice(line.start, line.end, "") for line in lines if deleted.intersection(_references(line.text))]
        if added:
            line_end = line_end_of(written)
            last_stays = lines[-1].text != "" and not any(splice == (*lines[-1][:2], "") for splice in splices)
            more = line_end + line_end.join(added) if last_stays else line_end.join(added) + line_end
            splices.append(Splice(len(written), len(written), more))
        return self.encoded.splice(written, splices)

    def with_ids_from(self, data: bytes, present: bytes) -> bytes:
        """The user may have given an added mention relations or notes since, and those know it by its id."""
        encoded = self.encoded._replace(data=data)
        written = encoded.decode()
        original, now = (list(_lines(form.decode())) for form in (self.encoded, Encoded.of(present, encoded.codec)))
        own = {found["id"] for _, found in _mentions(original)}
        earlier = {_span(found): found["id"] for _, found in _mentions(now) if found["id"] not in own}
        added = {_span(found): (line, found) for line, found in _mentions(_lines(written)) if found["id"] not in own}
        for part in Edit.between(earlier, added).parts():
            if part.removed and part.added:  # it was retyped or redrawn
                earlier[part.added[0]] = earlier[part.removed[0]]
        fresh = _fresh_ids(original + now)
        splices = [
            Splice(line.start, line.start + found.end("id"), earlier.get(span) or next(fresh))
            for span, (line, found) in added.items()
        ]
        return encoded.splice(written, splices)

    def _redrawn(self, line: _Line, found: re.Match[str], mark: Mark) -> list[Splice]:
        parts = {"type": mark.type}
        if mark.key < 0:
            start, end = self.ruler.measure(mark.start, mark.end)
            parts |= {"start": str(start), "end": str(end), "quote": self.text[mark.start : mark.end]}
        present = [name for name in parts if found[name] is not None]
        return [Splice(line.start + found.start(name), line.start + found.end(name), parts[name]) for name in present]


def read(source: Input) -> Layout | None:
    if source.path.suffix.lower() != ".ann":
        return None
    mentions, needed = [], set()
    for line in _lines(source.text):
        if found := _MENTION.fullmatch(line.text):
            mentions.append((line.number, found))
        elif line.text.startswith(("R", "E", "*")):
            needed.update(_references(line.text))
        elif line.text.strip() and not line.text.startswith(("A", "M", "N", "#")):
            problem = f"{quoted(line.text)} is not a brat annotation, such as 'T1<tab>PER 0 3<tab>Ada'."
            raise source.error(f"{problem} Mend or remove the line.", line.number)
    whole = [(number, found) for number, found in mentions if not found["more"]]
    claims = [Claim(int(found["start"]), int(found["end"]), found["quote"]) for _, found in whole]
    companion = _companion(source)
    texts = (
        [companion.text, f" {companion.text}"] if companion.encoded.mark else [companion.text]
    )  # offsets may count it
    samples = [Sample(text, claims, [number for number, _ in whole]) for text in texts]
    sample = max(samples, key=lambda one: fit_of([one])) if len(samples) > 1 else samples[0]
    ruler = ruler_for(source, sample, settle(source, [sample]))
    marks = [
        Mark(*extent, found["type"], number, "a relation" * (found["id"] in needed))
        for (number, found), claim in zip(whole, claims, strict=True)
        if (extent := ruler.locate(claim))
    ]
    parts = [Part(line.start, line.start + len(line.text), line.number) for line in _lines(sample.text)]
    layout = BratLayout(source, Document(sample.text, marks, parts), ruler)
    layout.texts.append(companion)
    companion.forget_text()
    layout.untouched += len(mentions) - len(marks)
    return layout


def _companion(source: Input) -> Input:
    path = source.path.with_suffix(".txt")
    if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
        raise source.error(f"brat annotations need their text, of {MAX_FILE_BYTES:,} bytes at most. Put it in {path}.")
    return Input(path, path.read_bytes(), source.options, guesses=source.guesses)


def _lines(text: str) -> Iterator[_Line]:
    for number, found in enumerate(_LINE.finditer(text), 1):
        yield _Line(*found.span(), found[1], number)
        if not found[2]:
            return


def _mentions(lines: Iterable[_Line]) -> Iterator[tuple[_Line, re.Match[str]]]:
    return ((line, found) for line in lines if (found := _MENTION.fullmatch(line.text)))


def _span(found: re.Match[str]) -> Span:
    return Span(int(found["start"]), int(found["end"]), found["type"])


def _fresh_ids(lines: Sequence[_Line]) -> Iterator[str]:
    """Ids that no mention has, and that nothing refers to."""
    used = [found["id"] for _, found in _mentions(lines)] + [name for line in lines for name in _references(line.text)]
    numbers = (int(name[1:]) for name in used if re.fullmatch(r"T[0-9]{1,12}", name))
    return (f"T{number}" for number in count(max(numbers, default=0) + 1))


def _references(line: str) -> list[str]:
    """The mentions that an annotation of another kind is about."""
    return [] if line.startswith("T") else _REFERENCE.findall("".join(line.split("\t")[1:2]))
