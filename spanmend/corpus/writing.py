"""Corrected files: the original bytes with only the changed labels replaced, read back before they are trusted."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from spanmend.corpus.comparing.aligning import on_common_cuts
from spanmend.corpus.files.packing import packed_like
from spanmend.corpus.formats.layout import Layout
from spanmend.corpus.model import Corpus, CorpusFile, Sentence, Span, Spans
from spanmend.corpus.nesting import first_overlap
from spanmend.corpus.reading import parse, read_again
from spanmend.corpus.text.positions import places, visible
from spanmend.errors import CorpusError
from spanmend.files import write_atomically
from spanmend.overwriting import refuse_to_overwrite

Changes = Mapping[int, Iterable[Span]]
"""For each sentence to relabel, all the spans that it should have."""


def render(
    file: CorpusFile,
    changes: Changes,
    appended: Sequence[Sentence] = (),
    trimmed: Iterable[int] = (),
    replacing: bytes | None = None,
) -> bytes:
    """The file's bytes with the sentences at these places relabelled and well-formed, and new ones at its end.

    White space is trimmed from mentions' offsets where a sentence keeps its spans, or is among the `trimmed`.
    Added mentions keep the ids that they have in `replacing`, the user's file as it is now.
    """
    if unchanged := {place: file.sentences[place].spans for place in trimmed}:
        file = read_again(file, file.layout.options, file.layout.guesses, render(file, unchanged))
    if not changes and not appended:
        return file.data
    wanted = {place: tuple(sorted(set(map(Span._make, spans)))) for place, spans in changes.items()}
    for place, spans in wanted.items():
        if not 0 <= place < len(file.sentences):
            raise CorpusError(file.path, f"it has no sentence {place}, counting from 0.")
        if reason := file.cannot_hold(place, spans):
            raise CorpusError(file.path, f"{reason}. Nothing was written.", file.sentences[place].line)
    if not file.layout.can_nest and any(first_overlap(sentence.spans) for sentence in appended):
        raise file.layout.cannot_append("one of them has mentions that overlap, which this file cannot store")
    wanted = {file.in_layout(place): spans for place, spans in wanted.items()}
    data = file.layout.rewrite(wanted, appended)
    if replacing is not None:
        data = file.layout.with_ids_from(data, replacing)
    if data == file.layout.source.data:
        return file.data
    _read_back(file.layout, data, wanted, appended)
    return packed_like(file.data, data)


def write_corpus(corpus: Corpus, changes: Changes, output: Path | str) -> list[Path]:
    """Write every file under its name in `output`, with the numbered sentences relabelled. Returns their paths."""
    return write_files(corpus, changes, [Path(output, file.name) for file in corpus.files])


def write_files(corpus: Corpus, changes: Changes, targets: Sequence[Path]) -> list[Path]:
    """The same with a path for each file's copy. Nothing is written until all have been read back."""
    protect_originals(corpus, targets)
    rendered = [render(file, file.changes, file.appended) for file in corpus.relabelled(changes).files]
    for file, data, target in zip(corpus.files, rendered, targets, strict=True):
        for copy, companion in companion_copies(file, target):
            write_atomically(copy, companion.read_bytes(), like=companion)
        write_atomically(target, data, like=file.path)
    return list(targets)


def copy_paths(corpus: Corpus, output: Path | str) -> list[Path]:
    """Where the files' copies go in a folder, unless one of them would replace an original there."""
    targets = [Path(output, file.name) for file in corpus.files]
    protect_originals(corpus, targets)
    return targets


def protect_originals(corpus: Corpus, targets: Sequence[Path], others: Iterable[Path] = ()) -> None:
    """Refuse copies, one for each file, if they or their companions would replace the corpus or one of `others`."""
    beside = (companion_copies(file, target) for file, target in zip(corpus.files, targets, strict=True))
    outputs = [*targets, *(copy for copies in beside for copy, _ in copies)]
    refuse_to_overwrite([*files_read(corpus), *others], outputs, "Choose another place for the corrected copy.")


def files_read(*corpora: Corpus) -> list[Path]:
    """Every file that these were read from, and that no output may replace: companions and label lists too."""
    files = [file for corpus in corpora for file in corpus.files]
    label_lists = {file.layout.options.labels for file in files}
    return [
        *(path for file in files for path in (file.path, *file.companions)),
        *(Path(labels) for labels in label_lists if labels and os.path.isfile(labels)),  # noqa: PTH113 (may be a list)
    ]


def companion_copies(file: CorpusFile, target: Path) -> list[tuple[Path, Path]]:
    """What must be copied beside `target` so that it can be read: each new path, with its source."""
    pairs = ((target.with_suffix(companion.suffix), companion) for companion in file.companions)
    return [(copy, companion) for copy, companion in pairs if copy.resolve() != companion.resolve()]


def _read_back(layout: Layout, data: bytes, changes: Mapping[int, Spans], appended: Sequence[Sentence]) -> None:
    """Read the new bytes as any later command would, and refuse them unless they say just what was meant."""
    meant = [*layout.sentences, *appended]
    for place, spans in changes.items():
        meant[place] = meant[place]._replace(spans=spans)
    remedy = "so nothing was written. Say how to read it, with --column, --scheme or --encoding."
    try:
        found = parse(replace(layout.source, data=data, guesses=layout.guesses)).sentences
    except CorpusError as error:
        raise CorpusError(layout.path, f"once changed it could not be read again, {remedy}", error.line) from error
    if len(found) != len(meant):  # an added text may hold several sentences, and a new mention may hold two together
        meant, found = on_common_cuts(meant, found)
    for ours, theirs in zip(meant, found, strict=False):
        if ours[:2] != theirs[:2] and not _says_the_same(ours, theirs):
            raise CorpusError(layout.path, f"once changed it would read differently, {remedy}", theirs.line)
    if len(found) != len(meant):
        raise CorpusError(layout.path, f"once changed it would have {len(found)} sentences, not {len(meant)}, {remedy}")


def _says_the_same(ours: Sentence, theirs: Sentence) -> bool:
    """Raw text is cut into tokens at its mentions' edges, so its tokens may change with them."""
    same_text = theirs.source is not None and visible(ours.tokens) == visible(theirs.tokens)
    return same_text and [p[:3] for p in places(*ours[:2])] == [p[:3] for p in places(*theirs[:2])]
