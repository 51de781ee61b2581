"""Taking our corrections back out of a file that has changed, so that it is still the true original."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from spanmend.corpus.files.packing import packed_like, unpacked
from spanmend.corpus.model import CorpusFile, Sentence, Spans
from spanmend.corpus.text.positions import visible
from spanmend.corpus.writing import render
from spanmend.errors import CorpusError
from spanmend.review.originals.reverting import reverted
from spanmend.review.originals.versions import FileVersion, InPlace, fingerprint
from spanmend.review.record.anchors import FileIndex


@dataclass(frozen=True)
class Rebase:
    """The user's file is now `edited`. It comes from `version`, whose original is `old`."""

    version: FileVersion
    old: CorpusFile
    edited: CorpusFile
    read: Callable[[bytes], CorpusFile]
    tasks_made: int
    others_are_corrected: bool
    """Whether other files of the corpus still hold our corrections."""

    def result(self) -> tuple[FileVersion, CorpusFile]:
        """The edited file's version, and the file without our corrections."""
        version, edited = self.version, self.edited
        base, appended = self._with_old_bytes()
        was, now = FileIndex(base.name, self.old.sentences), FileIndex(base.name, base.sentences)
        moved = {place: new for place in version.applied if (new := now.find(was.anchor(place))) is not None}
        ours = {place: new for place, new in moved.items() if self._is_ours(place, base.sentences[new], new)}
        # A few of a copy's corrections may be the user's own work. Most of them mean that they started from the copy.
        if version.in_place is None and not self._we_wrote_it and len(ours) < max(2, len(version.applied) / 2):
            base, ours, appended = edited, {}, []
        undo = {new: self.old.sentences[place].spans for place, new in ours.items()}
        changed = {n: spans for n, spans in undo.items() if spans != base.sentences[n].spans}
        if possible := {n: spans for n, spans in changed.items() if not base.cannot_hold(n, spans)}:
            base = self.read(render(base, possible))

        expected = version.in_place or InPlace()
        # With none of ours left, the user went back to the uncorrected file, which overrules nothing.
        by_hand = ours or appended or self._has_added_text() or (expected.count == 1 and self._is_single_undo)
        undone = [moved[place] for place in expected.spans if by_hand and place in moved and place not in ours]
        gone = _texts(expected.appended) - _texts(appended) if by_hand else set()
        spans = {new: self._written_spans(place, new) for place, new in ours.items()}
        in_place = InPlace(fingerprint=self._edited_fingerprint, spans=spans, appended=appended)
        return FileVersion(
            original=fingerprint(base.data),
            written=[self._edited_fingerprint],
            applied={new: version.applied[place] for place, new in ours.items()},
            before=undo,
            appended=appended,
            in_place=in_place if ours or appended else None,
            overruled=[*version.overruled, *((now.anchor(place), self.tasks_made) for place in undone)],
            taken_over=[*version.taken_over, *sorted(gone)],
        ), base

    @cached_property
    def _edited_fingerprint(self) -> str:
        return fingerprint(self.edited.data)

    @property
    def _we_wrote_it(self) -> bool:
        return self.version.covers(self._edited_fingerprint)

    @property
    def _is_single_undo(self) -> bool:
        """Without its only correction, a file may look just as if it had been put back whole. Other signs tell."""
        is_the_original = self._edited_fingerprint == self.version.original
        return not is_the_original or self.others_are_corrected or bool(self.version.overruled)

    def _is_ours(self, place: int, base: Sentence, new: int) -> bool:
        present = self.edited.sentences[new]
        was_restored = base[:2] != present[:2]
        return was_restored or (present.spans in self.version.our_labellings(place) and not present.malformed)

    def _written_spans(self, place: int, new: int) -> Spans:
        """On the original's tokens. Raw text is cut at its mentions' edges, so the file's own may be different."""
        labellings, present = self.version.our_labellings(place), self.edited.sentences[new].spans
        return present if present in labellings else labellings[0 if self.version.in_place else -1]

    def _has_added_text(self) -> bool:
        """Whether the file has an added sentence, or something in its place."""
        added = self.version.in_place.appended if self.version.in_place else []
        return bool(added) and len(self.edited.sentences) > len(self.old.sentences)

    def _with_old_bytes(self) -> tuple[CorpusFile, list[Sentence]]:
        """The file with the very bytes that we replaced put back, and the sentences of ours that this took off its end.

        Where spans lie on raw text, a mention is more than its span: it has offsets, an id, perhaps a note or a link.
        """
        version, old, edited = self.version, self.old, self.edited
        if self._we_wrote_it and not self._has_earlier_labelling():
            return old, list(edited.sentences[len(old.sentences) :])
        base, appended = self._without_appended()
        if version.applied and any(sentence.source for sentence in old.sentences):
            latest = {place: labellings[-1] for place, labellings in version.applied.items()}
            with suppress(CorpusError):
                written = render(old, version.in_place.spans if version.in_place else latest, replacing=base.data)
                restored = self.read(self._reverted(old.data, written, base.data))
                if _only_undoes(old, base, restored):
                    base = restored
        return base, appended

    def _reverted(self, original: bytes, written: bytes, edited: bytes) -> bytes:
        contents = (unpacked(self.edited.path, data) for data in (original, written, edited))
        return packed_like(edited, reverted(*contents))

    def _has_earlier_labelling(self) -> bool:
        return any(
            self.edited.sentences[place].spans in labellings
            and self.edited.sentences[place].spans not in self.version.our_labellings(place)
            for place, labellings in self.version.applied.items()
        )

    def _without_appended(self) -> tuple[CorpusFile, list[Sentence]]:
        """Our sentences come off the end only if adding them again would give the user's file, byte for byte."""
        appended = self.version.in_place.appended if self.version.in_place else self.version.appended
        if appended:
            with suppress(CorpusError):
                written = render(self.old, self.version.in_place.spans if self.version.in_place else {})
                longer = render(self.read(written), {}, appended)
                shorter = self.read(self._reverted(written, longer, self.edited.data))
                if render(shorter, {}, appended) == self.edited.data:
                    return shorter, appended
        return self.edited, []


def _only_undoes(old: CorpusFile, edited: CorpusFile, restored: CorpusFile) -> bool:
    known = {sentence[:2] for sentence in old.sentences}
    return len(restored.sentences) == len(edited.sentences) and all(
        back[:2] == theirs[:2] or (back[:2] in known and visible(back.tokens) == visible(theirs.tokens))
        for back, theirs in zip(restored.sentences, edited.sentences, strict=True)
    )


def _texts(sentences: list[Sentence]) -> set[str]:
    return {visible(sentence.tokens) for sentence in sentences}
