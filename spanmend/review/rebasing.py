"""Taking our corrections back out of a file that the user has edited, so that it is still the true original."""

import re
from collections.abc import Callable
from contextlib import suppress
from difflib import SequenceMatcher

from spanmend.corpus.model import CorpusFile
from spanmend.corpus.positions import visible
from spanmend.corpus.writing import render
from spanmend.errors import CorpusError
from spanmend.review.anchors import FileIndex
from spanmend.review.versions import Version, fingerprint

Read = Callable[[bytes], CorpusFile]
_PIECE_END = re.compile(rb"(?<=\n)|(?<=\},)")  # lines, and the records of a JSON array that has only one


def rebase(version: Version, old: CorpusFile, edited: CorpusFile, read: Read, tasks: int) -> tuple[Version, CorpusFile]:
    """The edited file's version, and the file without our corrections. `tasks` is how many have been made so far."""
    base = _with_old_records(version, old, edited, read)
    was, now = FileIndex(old.name, old.sentences), FileIndex(old.name, base.sentences)
    moved = {place: new for place in version.applied if (new := now.find(was.anchor(place))) is not None}
    ours = {
        place: new
        for place, new in moved.items()
        if base.sentences[new][:2] != edited.sentences[new][:2] or base.sentences[new].spans in version.applied[place]
    }
    # A few of a copy's corrections may be the user's own work. Most of them mean that they started from the copy.
    if version.in_place is None and len(ours) < max(2, len(version.applied) / 2):
        base, ours = edited, {}
    undo = {new: old.sentences[place].spans for place, new in ours.items()}
    undo = {
        n: spans
        for n, spans in undo.items()
        if spans != base.sentences[n].spans and not base.layout.cannot_hold(n, spans)
    }
    if undo:
        base = read(render(base, undo))
    # With none of ours left, the user went back to the uncorrected file, which overrules nothing.
    undone = [moved[place] for place in version.in_place or () if ours and place in moved and place not in ours]
    present = {visible(sentence.tokens) for sentence in base.sentences} if version.appended else set()
    return Version(
        original=fingerprint(base.data),
        written=[fingerprint(edited.data)],
        applied={new: version.applied[place] for place, new in ours.items()},
        in_place=list(ours.values()) or None,
        overruled=[*version.overruled, *((now.anchor(place), tasks) for place in undone)],
        appended=[new for new in version.appended[version.appended_in_place :] if visible(new.tokens) not in present],
    ), base


def _with_old_records(version: Version, old: CorpusFile, edited: CorpusFile, read: Read) -> CorpusFile:
    """Where spans lie on raw text, a mention is more than its span: it has offsets, an id, perhaps a note or a link.

    So the very bytes that we replaced are put back, wherever the user has left our replacement alone.
    """
    if not version.applied or not any(sentence.source for sentence in old.sentences):
        return edited
    with suppress(CorpusError):
        written = render(old, {place: version.applied[place][-1] for place in version.in_place or version.applied})
        restored = read(_reverted(*(_PIECE_END.split(data) for data in (old.data, written, edited.data))))
        known = {sentence[:2] for sentence in old.sentences}
        if len(restored.sentences) == len(edited.sentences) and all(
            back[:2] == theirs[:2] or (back[:2] in known and visible(back.tokens) == visible(theirs.tokens))
            for back, theirs in zip(restored.sentences, edited.sentences, strict=True)
        ):
            return restored
    return edited


def _reverted(original: list[bytes], written: list[bytes], edited: list[bytes]) -> bytes:
    """A three-way merge: `edited`, with each untouched difference between `original` and `written` undone."""
    now_at = {-1: -1}
    for start, new_start, size in SequenceMatcher(None, written, edited).get_matching_blocks():
        now_at.update(zip(range(start, start + size), range(new_start, new_start + size), strict=True))
    for kind, start, end, old_start, old_end in reversed(SequenceMatcher(None, written, original).get_opcodes()):
        if kind == "equal":
            continue
        # A run of changed records is undone one by one. What we deleted goes back after the piece that it followed.
        steps = end - start if end - start == old_end - old_start else 1
        for step in reversed(range(steps)):
            pieces = range(start + step, start + step + 1) if steps > 1 else range(start, end)
            old = original[old_start + step : old_start + step + 1] if steps > 1 else original[old_start:old_end]
            places = [now_at.get(piece, -2) for piece in pieces or [start - 1]]
            if -2 not in places and places[-1] - places[0] == len(places) - 1:
                edited[places[0] + (not pieces) : places[-1] + 1] = old
    return b"".join(edited)
