"""What a file's records hold: documents, each with its text and with every annotator's spans."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from spanmend.corpus.formats.input import Input, quoted
from spanmend.corpus.formats.records.containers.container import Record
from spanmend.corpus.formats.records.paths import Json, Path, get
from spanmend.corpus.formats.records.spans import Shape
from spanmend.corpus.formats.standoff.conventions import Claim, Sample, fit_of

TEXT_FIELDS = ("text", "data", "content", "sentence")
_SAMPLE_RECORDS = 300
_UNREAD_REGIONS = {"hypertextlabels": "HyperText", "paragraphlabels": "Paragraphs"}
_ADDRESS = re.compile(r"(/data/(upload|local-files)/|(https?|s3|gs|azure-blob)://)\S+")


class Entry(NamedTuple):
    """A span as its record has it."""

    key: int
    """Its place in its list."""
    item: Json
    shape: Shape

    def claim(self, text: str) -> Claim:
        item, shape = self.item, self.shape
        start, end = get(item, shape.start), get(item, shape.end)
        if type(start) is not int or type(end) is not int:
            start, end = (int(start), int(end)) if start % 1 == end % 1 == 0 else (-1, -1)
        return Claim(start, end, shape.quote_in(item, text) if shape.quote else None)


class Annotation(NamedTuple):
    """One person's spans on one text."""

    annotator: str
    record: Record
    path: Path | None
    """Where the record has its list of spans, if it has one."""
    entries: Sequence[Entry]


class Annotated(NamedTuple):
    """A document. The first of its annotations is the corpus."""

    text_path: Path
    annotations: list[Annotation]
    unannotated: bool = False
    """If so, its one annotation is empty, or a prediction."""
    target: str | None = None
    """In a task: the name of the tag that shows the text."""

    @property
    def record(self) -> Record:
        return self.annotations[0].record


@dataclass
class Survey:
    documents: list[Annotated]
    text_fields: dict[str, Path]
    """Each annotated text, by the name of the tag that shows it. Outside tasks there is one, with no name."""
    span_path: Path | None = None
    """Outside tasks: where the spans are."""
    twins: Sequence[str] = ()
    """Fields that repeat those spans."""
    other_columns: Sequence[str] = ()
    other_annotations: Sequence[str] = ()
    """Those among the other columns that are no predictions."""
    left_out: Counter[str] = field(default_factory=Counter)


def annotator_name(user: Json) -> str:
    """From a user's number, name or record, as exports give them."""
    if isinstance(user, dict):
        user = user.get("email") or user.get("username") or user.get("id")
    return "unnamed" if user in (None, "") else f"user {user}" if str(user).isdecimal() else str(user)


def unread_kind(result: Json) -> str | None:
    """The tag of Label Studio's that a labelled region is drawn on, if its offsets are not into plain text."""
    if not isinstance(result, dict):
        return None
    kind = str(result.get("type"))
    fields = result.get("value") if kind == "labels" else result
    if isinstance(fields, dict) and "startOffset" in fields and "labels" in fields:
        return "HyperText"
    return _UNREAD_REGIONS.get(kind) or next((tag for name, tag in _UNREAD_REGIONS.items() if name in result), None)


def refuse_unread(source: Input, record: Record, results: Iterable[Json]) -> None:
    for kind in filter(None, map(unread_kind, results)):
        raise source.error(
            f"its regions are drawn on Label Studio's {kind} tag, whose offsets are not into the task's text. "
            "Only labels on a Text tag are read: import the plain text into a project with one.",
            record.line,
        )


def choose_text(source: Input, texts: dict[Path, str], named: Sequence[Path], spans: Sequence[Annotation]) -> Path:
    """Of a record's texts, the one that the spans fit best. Where that does not tell, the first that is `named`."""
    spans = spans[:_SAMPLE_RECORDS]
    named = [path for path in named if path in texts]
    choices = list(dict.fromkeys([*named, *sorted(texts, key=lambda path: -len(texts[path]))]))
    has_quotes = any(entry.shape.quote for annotation in spans for entry in annotation.entries)
    if not spans or (named and not has_quotes and not _ADDRESS.fullmatch(texts[named[0]])):
        return choices[0]
    addresses = [path for path in choices if _ADDRESS.fullmatch(texts[path])]
    if len(choices) == 1 and not addresses:
        return choices[0]
    fits = {path: fit_of(_samples(spans, path)) for path in choices}
    best, *others = sorted(choices, key=lambda path: -fits[path])
    line = spans[0].record.line
    # A text may well be a link that was labelled whole. Then its quotation shows that.
    if addresses and (not fits[best] or (best in addresses and not has_quotes and _marks_parts(spans, best))):
        problem = f"a record has only the address of its text, {quoted(texts[addresses[0]])}."
        raise source.error(f"{problem} Put each file's contents in the place of its address.", line)
    if others and fits[best] == fits[others[0]] and not has_quotes and not source.guesses.as_before_documents:
        problem = f"the spans fit `{best[-1]}` and `{others[0][-1]}` equally, and nothing says which was annotated."
        raise source.error(f"{problem} Rename that field to `text`.", line)
    return best


def _samples(spans: Sequence[Annotation], path: Path) -> Iterator[Sample]:
    for _, record, _, entries in spans:
        if isinstance(text := get(record.value, path), str):
            yield Sample(text, [entry.claim(text) for entry in entries], [record.line])


def _marks_parts(spans: Sequence[Annotation], path: Path) -> bool:
    """Whether some span is not the whole text."""
    return any(claim[:2] != (0, len(text)) for text, claims, _ in _samples(spans, path) for claim in claims)
