"""Corrections as a file that holds none of the text, for corpora whose licence forbids sharing it."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from spanmend.corpus.comparing.aligning import common_runs, counterparts_in, joined, may_be_cut_differently
from spanmend.corpus.edits import Edit
from spanmend.corpus.files.earlier import earlier_readings
from spanmend.corpus.formats.input import Guesses
from spanmend.corpus.model import Corpus, Sentence, Spans
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.patch_file import GET_IT_AGAIN, VERSION, Line, read_patch_file, sealed
from spanmend.corpus.reading import assemble, read_again
from spanmend.corpus.text.positions import Place, places, span_at, visible
from spanmend.corpus.writing import render
from spanmend.errors import CorpusError, SpanmendError

_DIGITS = 32
_HEADER = re.compile(
    r"sentences=(?P<sentences>[0-9]{1,12})\s+text=(?P<text>[0-9a-f]*)\s+labels=(?P<labels>[0-9a-f]*)"
    r"(?:\s+column=(?P<column>\S+))?"
)
_NUMBER = "([0-9]{1,12})"
_CHANGE = re.compile(rf"{_NUMBER}\s+(?:!|([-+])\s+{_NUMBER}(?:<{_NUMBER})?\s+{_NUMBER}(?:>{_NUMBER})?\s+(\S.*))")


@dataclass
class SentenceChange:
    """What happens to one sentence. With nothing removed or added, its malformed tags are repaired."""

    removed: list[Place] = field(default_factory=list)
    added: list[Place] = field(default_factory=list)


class _UnfinishedType(NamedTuple):
    """The type at the very end of a format 1 file that lacks its last line break, and so may be cut short."""

    name: str
    path: Path
    line: int


@dataclass(frozen=True)
class Patch:
    """Changes by sentence number, with two fingerprints of the whole corpus that they were made on."""

    sentences: int
    text_fingerprint: str
    label_fingerprint: str
    changes: dict[int, SentenceChange]
    version: int = VERSION
    """The format that it was read from. It is always written in the latest."""
    unfinished_type: _UnfinishedType | None = None
    column: str | None = None
    """The --column that gives its layer, if that is not the one that a file is read by unasked."""

    def to_bytes(self) -> bytes:
        header = f"sentences={self.sentences} text={self.text_fingerprint} labels={self.label_fingerprint}"
        lines = [f"{header} column={quote(self.column, errors='replace')}" if self.column else header]
        for number, change in sorted(self.changes.items()):
            signed = [("-", place) for place in change.removed] + [("+", place) for place in change.added]
            lines += [f"{number}\t{sign}\t{_written(place)}" for sign, place in signed] or [f"{number}\t!"]
        return sealed(lines)


def make_patch(original: Corpus, corrected: Corpus) -> Patch:
    """The changes that turn one version's labels into the other's. The two may be in different formats."""
    sentences, others = original.sentences, counterparts_in(original, corrected)
    is_cut = may_be_cut_differently(*original.files, *corrected.files)
    if len(sentences) != len(others) and not is_cut:
        counts = f"{len(sentences):,} sentences and the corrected one {len(others):,}"
        raise SpanmendError(f"The original corpus has {counts}. A patch holds labels only: give two with one text.")
    changes: dict[int, SentenceChange] = {}
    left = right = range(0)
    for left, right in common_runs(sentences, others):
        new = joined(others[right.start : right.stop])
        if len(left) > 1 or sentences[left.start][:2] != new[:2] or sentences[left.start].malformed:
            changes |= _changes_in_run(original, left, new)
    if (left.stop, right.stop) != (len(sentences), len(others)):
        problem = (
            "the text differs from the original's, or its order does. A patch holds labels only: undo that change."
        )
        path = corrected.locate(min(right.stop, len(corrected.sentences) - 1))[0].path
        raise CorpusError(path, problem, others[min(right.stop, len(others) - 1)].line)
    digits = _safe_digits(original.sentences)
    text, labels = (fingerprint[:digits] for fingerprint in _fingerprints(original.sentences))
    layout = original.files[0].layout
    column = None if layout.layer_kind == "flat" else layout.options.column
    return Patch(len(original.sentences), text, labels, changes, column=column)


def _changes_in_run(original: Corpus, numbers: range, new: Sentence) -> dict[int, SentenceChange]:
    """`new` is the corrected version of these sentences, as one."""
    changes = {}
    mentions, start = places(new.tokens, new.spans), 0
    for number in numbers:
        old = original.sentences[number]
        end = start + len(visible(old.tokens))
        own = [one for one in mentions if start <= one.start < end or len(numbers) == 1]
        if any(one.end > end for one in own):
            problem = "a corrected mention runs past the end of this sentence. Give --whole-records."
            raise CorpusError(original.locate(number)[0].path, problem, old.line)
        before = places(old.tokens, old.spans)
        after = [one._replace(start=one.start - start, end=one.end - start) for one in own]
        change = SentenceChange(
            [one for one in before if one not in after], [one for one in after if one not in before]
        )
        if change != SentenceChange() or (old.malformed and not new.malformed):
            changes[number] = change
        start = end
    return changes


def read_patch(path: Path) -> Patch:
    """Raises if the patch is damaged. One whose `version` is 1 cannot show all damage, such as lost lines."""
    file = read_patch_file(path)
    first, *lines = file.lines or [Line(2, "")]
    header = _HEADER.fullmatch(first.text)
    if not header or len(header["text"]) != len(header["labels"]):
        raise CorpusError(path, f"the header is damaged. {GET_IT_AGAIN}", first.number)
    sentences = int(header["sentences"])
    changes: dict[int, SentenceChange] = {}
    unfinished = None
    for line in lines:
        try:
            sentence, sign, place = _read_change(line.text, file.version)
            if sentence >= sentences:
                raise ValueError(f"the corpus has only {sentences:,} sentences")
            _note_change(changes, sentence, sign, place)
        except ValueError as error:
            problem = f"{line.text[:60]!r} is not a change that `patch make` writes: {error}"
            raise CorpusError(path, f"{problem}. {GET_IT_AGAIN}", line.number) from error
        if place and line == file.may_be_cut:
            unfinished = _UnfinishedType(place.type, path, line.number)
    column = header["column"] and unquote(header["column"])
    return Patch(sentences, header["text"], header["labels"], changes, file.version, unfinished, column)


def _read_change(line: str, version: int) -> tuple[int, str | None, Place | None]:
    """The sentence, the sign and the place. A repair has only the first."""
    if not (found := _CHANGE.fullmatch(line)):
        raise ValueError("a field is missing or damaged")
    sentence, sign, start, before, end, after, kind = found.groups()
    if not sign:
        return int(sentence), None, None
    kind = kind if version == 1 else json.loads(f'"{kind}"')
    return int(sentence), sign, Place(int(start), int(end), kind, int(before or 0), int(after or 0))


def _note_change(changes: dict[int, SentenceChange], sentence: int, sign: str | None, place: Place | None) -> None:
    """Add one line's change, unless it cannot follow the lines before it."""
    earlier = changes.get(sentence)
    if sentence < next(reversed(changes), 0) or (earlier and earlier.added and sign == "-"):
        raise ValueError("it is out of order")
    if earlier and (place is None or earlier == SentenceChange()):
        raise ValueError("a repair is the only line of its sentence")
    change = changes.setdefault(sentence, SentenceChange())
    if place in (*change.removed, *change.added):
        raise ValueError("an earlier line has the same mention")
    if place:
        (change.added if sign == "+" else change.removed).append(place)


def patched_spans(corpus: Corpus, patch: Patch, *, other_labels: bool = False) -> dict[int, Spans]:
    """The new spans of each sentence that the patch changes, for `write_corpus`. Raises if any does not fit.

    With `other_labels`, the corpus may differ from the patch's original in mentions that the patch leaves alone.
    """
    fitting = read_as_for(patch, corpus)
    changes = _patched_spans(fitting, patch, other_labels=other_labels)
    return changes if fitting is corpus else _carried_over(fitting.relabelled(changes), corpus)


def read_as_for(patch: Patch, corpus: Corpus) -> Corpus:
    """The corpus's files with the sentences that the patch counts, which may be whole records."""

    def read(options: ReadOptions, guesses: Guesses | None = None) -> Corpus:
        return assemble([read_again(file, options, guesses) for file in corpus.files])

    def readings() -> Iterator[Corpus]:
        yield corpus
        options = corpus.files[0].layout.options
        if may_be_cut_differently(*corpus.files):
            with suppress(CorpusError):
                yield read(replace(options, whole_records=True))
        yield from earlier_readings(read, options)

    same_text = None
    for reading in readings():
        if len(reading.sentences) == patch.sentences:
            text, labels = _fingerprints(reading.sentences)
            if text.startswith(patch.text_fingerprint):
                if _has_its_labels(patch, reading, labels):
                    return reading
                same_text = same_text or reading
    return same_text or corpus


def _has_its_labels(patch: Patch, corpus: Corpus, labels: str) -> bool:
    """`labels` is the corpus's fingerprint. That of a patch from before nested mentions were read leaves those out."""
    if not labels.startswith(patch.label_fingerprint) and any(file.layout.inner for file in corpus.files):
        outer = [
            one._replace(spans=file.without_inner(n)) for file in corpus.files for n, one in enumerate(file.sentences)
        ]
        _, labels = _fingerprints(outer)
    return labels.startswith(patch.label_fingerprint)


def _carried_over(patched: Corpus, corpus: Corpus) -> dict[int, Spans]:
    """The changes in one reading of some files, for another reading of them."""
    changes = make_patch(corpus, patched).changes
    carried = {number: _patched(corpus, number, change) for number, change in changes.items()}
    for file, other, own in zip(corpus.files, patched.files, corpus.by_file(carried).values(), strict=True):
        if render(file, own) != render(other, other.changes):
            raise CorpusError(file.path, "the patch counts its sentences otherwise. Read it with `read_as_for`.")
    return carried


def _patched_spans(corpus: Corpus, patch: Patch, *, other_labels: bool) -> dict[int, Spans]:
    if len(corpus.sentences) != patch.sentences:
        counts = f"{patch.sentences:,} sentences, and this one has {len(corpus.sentences):,}"
        raise SpanmendError(f"The patch is for a corpus of {counts}. Give the corpus that it was made from, whole.")
    text, labels = _fingerprints(corpus.sentences)
    if not text.startswith(patch.text_fingerprint):
        raise SpanmendError("The patch is for another text. Give the corpus that it was made from, in the same order.")
    if not other_labels and not _has_its_labels(patch, corpus, labels):
        raise SpanmendError(
            "The text is right, but the labels are not those that the patch was made from; it may be applied already. "
            "To apply it to another version of the labels, add --other-labels."
        )
    if patch.unfinished_type:
        _refuse_cut_type(corpus, patch, patch.unfinished_type)
    # In other labels, a mention that lands on one of theirs is a misfit, and no sign that the patch makes them nest.
    nests = corpus.nests or not other_labels
    return {number: _patched(corpus, number, change, nests=nests) for number, change in patch.changes.items()}


def _refuse_cut_type(corpus: Corpus, patch: Patch, last: _UnfinishedType) -> None:
    """The name is taken for whole only if it is in use elsewhere, and no longer type starts with it."""
    added = [place.type for change in patch.changes.values() for place in change.added]
    known = {*corpus.type_counts, *added[:-1]}
    if {kind for kind in known if kind.startswith(last.name)} != {last.name}:
        problem = f"the patch stops at {last.name!r} with no line break, so that type may be cut short."
        remedy = "If you know that it is whole, add a line break at its end."
        raise CorpusError(last.path, f"{problem} {GET_IT_AGAIN} {remedy}", last.line)


def _patched(corpus: Corpus, number: int, change: SentenceChange, *, nests: bool = True) -> Spans:
    sentence = corpus.sentences[number]
    removed, added = ([span_at(sentence.tokens, place) for place in part] for part in (change.removed, change.added))
    edit = Edit(tuple(filter(None, removed)), tuple(filter(None, added)))
    if None in removed or None in added:
        problem = "a mention would start or end inside a token"
    elif not (_replaces(edit, sentence.spans) if nests else edit.fits(sentence.spans)):
        problem = "the mentions here are not those that it expects"
    elif not (problem := corpus.cannot_hold(number, edit.apply(sentence.spans)) or ""):
        return edit.apply(sentence.spans)
    path = corpus.locate(number)[0].path
    raise CorpusError(path, f"the patch does not fit: {problem}. Nothing was changed.", sentence.line)


def _replaces(edit: Edit, spans: Spans) -> bool:
    return set(edit.removed) <= set(spans) and set(edit.added).isdisjoint(spans)


def _written(place: Place) -> str:
    before, after = (
        f"<{place.blanks_before}" * bool(place.blanks_before),
        f">{place.blanks_after}" * bool(place.blanks_after),
    )
    # Escaped as inside a JSON string, so that a patch is valid UTF-8 even where a type's name is not.
    kind = json.dumps(place.type, ensure_ascii=False)[1:-1].encode("utf-8", "backslashreplace").decode()
    return f"{place.start}{before}\t{place.end}{after}\t{kind}"


def _fingerprints(sentences: Sequence[Sentence]) -> tuple[str, str]:
    """Of all the text and of all the labels. One for each sentence would let short ones be found by guessing."""

    def digest(lines: Iterator[str]) -> str:
        return sha256("\n".join(lines).encode("utf-8", "surrogatepass")).hexdigest()

    labels = (" ".join(f"{start} {end} {kind}" for start, end, kind, *_ in places(*one[:2])) for one in sentences)
    return digest(visible(sentence.tokens) for sentence in sentences), digest(labels)


def _safe_digits(sentences: Sequence[Sentence]) -> int:
    """Two bits for each distinct word, so that even a tiny corpus has a great many texts that fit its fingerprint."""
    words: set[str] = set()
    for sentence in sentences:
        words.update(sentence.tokens)
        if len(words) >= 2 * _DIGITS:
            return _DIGITS
    return len(words) // 2
