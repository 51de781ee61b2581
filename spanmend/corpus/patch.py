"""Corrections as a file that holds none of the text, for corpora whose licence forbids sharing it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

from spanmend.corpus.decoding import Encoded
from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Corpus, Sentence, Spans
from spanmend.corpus.positions import Place, places, span_at, visible
from spanmend.errors import CorpusError, SpanmendError

VERSION = 1
_MAGIC = "spanmend-patch"
_DIGITS = 32
_HEADER = re.compile(r"sentences=([0-9]{1,12}) text=([0-9a-f]*) labels=([0-9a-f]*)")
_NUMBER = "([0-9]{1,12})"
_CHANGE = re.compile(rf"{_NUMBER}\s+(?:!|([-+])\s+{_NUMBER}(?:<{_NUMBER})?\s+{_NUMBER}(?:>{_NUMBER})?\s+(\S.*))")


@dataclass
class Change:
    """What happens to one sentence. With nothing removed or added, its malformed tags are repaired."""

    removed: list[Place] = field(default_factory=list)
    added: list[Place] = field(default_factory=list)


@dataclass(frozen=True)
class Patch:
    """Changes by sentence number, with two fingerprints of the whole corpus that they were made on."""

    sentences: int
    text_fingerprint: str
    label_fingerprint: str
    changes: dict[int, Change]

    def to_bytes(self) -> bytes:
        header = f"sentences={self.sentences} text={self.text_fingerprint} labels={self.label_fingerprint}"
        lines = [f"{_MAGIC} {VERSION}", header]
        for number, change in sorted(self.changes.items()):
            signed = [("-", place) for place in change.removed] + [("+", place) for place in change.added]
            lines += [f"{number}\t{sign}\t{_written(place)}" for sign, place in signed] or [f"{number}\t!"]
        return "".join(f"{line}\n" for line in lines).encode("utf-8", "surrogateescape")


def make_patch(original: Corpus, corrected: Corpus) -> Patch:
    """The changes that turn one version's labels into the other's. The two may be in different formats."""
    if len(original.sentences) != len(corrected.sentences):
        counts = f"{len(original.sentences):,} sentences and the corrected one {len(corrected.sentences):,}"
        raise SpanmendError(f"The original corpus has {counts}. A patch holds labels only: give two with one text.")
    changes = {}
    for number, (old, new) in enumerate(zip(original.sentences, corrected.sentences, strict=True)):
        if old.tokens != new.tokens and visible(old.tokens) != visible(new.tokens):
            problem = "the text differs from the original's. A patch holds labels only: undo that change."
            raise CorpusError(corrected.locate(number)[0].path, problem, new.line)
        if old[:2] != new[:2] or old.malformed:
            before, after = places(*old[:2]), places(*new[:2])
            change = Change([one for one in before if one not in after], [one for one in after if one not in before])
            if change != Change() or (old.malformed and not new.malformed):
                changes[number] = change
    digits = _safe_digits(original.sentences)
    text, labels = (fingerprint[:digits] for fingerprint in _fingerprints(original.sentences))
    return Patch(len(original.sentences), text, labels, changes)


def read_patch(path: Path) -> Patch:
    try:
        lines = [line.strip() for line in re.split(r"\r*\n|\r", Encoded.of(path.read_bytes(), "utf-8").decode())]
    except UnicodeError:
        lines = [""]
    magic, _, version = lines[0].partition(" ")
    if magic != _MAGIC:
        raise CorpusError(path, "this is not a patch. Give the corpus first, and then a file from `patch make`.")
    if version != str(VERSION):
        raise CorpusError(
            path, f"this patch has version {version[:20]!r}, and only {VERSION} is known. Upgrade spanmend."
        )
    if not (header := _HEADER.fullmatch("".join(lines[1:2]))):
        raise CorpusError(path, "the header is damaged. Get the patch again.", 2)
    changes: dict[int, Change] = {}
    for number, line in enumerate(lines[2:], 3):
        if not line or line.startswith("#"):
            continue
        if not (found := _CHANGE.fullmatch(line)) or int(found[1]) >= int(header[1]):
            raise CorpusError(path, f"{line[:60]!r} is not a change to this corpus. Get the patch again.", number)
        sentence, sign, start, before, end, after, kind = found.groups()
        change = changes.setdefault(int(sentence), Change())
        if sign:
            place = Place(int(start), int(end), kind, int(before or 0), int(after or 0))
            (change.added if sign == "+" else change.removed).append(place)
    return Patch(int(header[1]), header[2], header[3], changes)


def patched_spans(corpus: Corpus, patch: Patch, *, other_labels: bool = False) -> dict[int, Spans]:
    """The new spans of each sentence that the patch changes, for `write_corpus`. Raises if any does not fit.

    With `other_labels`, the corpus may differ from the patch's original in mentions that the patch leaves alone.
    """
    if len(corpus.sentences) != patch.sentences:
        counts = f"{patch.sentences:,} sentences, and this one has {len(corpus.sentences):,}"
        raise SpanmendError(f"The patch is for a corpus of {counts}. Give the corpus that it was made from, whole.")
    text, labels = _fingerprints(corpus.sentences)
    if not text.startswith(patch.text_fingerprint):
        raise SpanmendError("The patch is for another text. Give the corpus that it was made from, in the same order.")
    if not other_labels and not labels.startswith(patch.label_fingerprint):
        raise SpanmendError(
            "The text is right, but the labels are not those that the patch was made from; it may be applied already. "
            "To apply it to another version of the labels, add --other-labels."
        )
    return {number: _patched(corpus, number, change) for number, change in patch.changes.items()}


def _patched(corpus: Corpus, number: int, change: Change) -> Spans:
    sentence = corpus.sentences[number]
    removed, added = ([span_at(sentence.tokens, place) for place in part] for part in (change.removed, change.added))
    edit = Edit(tuple(filter(None, removed)), tuple(filter(None, added)))
    if None in removed or None in added:
        problem = "a mention would start or end inside a token"
    elif not edit.fits(sentence.spans):
        problem = "the mentions here are not those that it expects"
    elif not (problem := corpus.cannot_hold(number, edit.apply(sentence.spans)) or ""):
        return edit.apply(sentence.spans)
    path = corpus.locate(number)[0].path
    raise CorpusError(path, f"the patch does not fit: {problem}. Nothing was changed.", sentence.line)


def _written(place: Place) -> str:
    before, after = (
        f"<{place.blanks_before}" * bool(place.blanks_before),
        f">{place.blanks_after}" * bool(place.blanks_after),
    )
    return f"{place.start}{before}\t{place.end}{after}\t{place.type}"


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
