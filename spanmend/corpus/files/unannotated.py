"""What nobody has annotated is not the same as what has no mentions. It is counted, and left out of the corpus."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from spanmend.corpus.model import CorpusFile, Sentence
from spanmend.errors import NothingAnnotated

_WITHOUT_ENTITY_LAYER = re.compile(r"(^|/)pt/(nt|ot)/")  # OntoNotes' New and Old Testament
_UNLIKELY_ABSENCE = 50
"""A file with no mention is taken for unlabelled if, going by the other files, it should have this many."""


def annotated_part(file: CorpusFile) -> CorpusFile:
    """The file with those of its layout's sentences that are annotated, or with all if the options ask for that."""
    sentences = file.layout.sentences
    if not file.layout.options.with_unannotated:
        unlabelled = _unlabelled_documents(file, sentences)
        places = [at for at, one in enumerate(sentences) if not one.unannotated and one.document not in unlabelled]
        if len(places) < len(sentences):
            return replace(file, sentences=[sentences[place] for place in places], layout_places=places)
    return replace(file, sentences=sentences, layout_places=None)


def _unlabelled_documents(file: CorpusFile, sentences: Sequence[Sentence]) -> set[int]:
    """Those from a part that is known to lack named entities, unless someone has added them."""
    if _WITHOUT_ENTITY_LAYER.search(PurePath(os.path.abspath(file.path)).as_posix()):  # noqa: PTH100 (not its link)
        suspects = {sentence.document for sentence in sentences}
    else:
        names = {(one.document, one.record) for one in sentences if isinstance(one.record, str)}
        suspects = {document for document, name in names if _WITHOUT_ENTITY_LAYER.search(name)}
    return suspects and suspects - {sentence.document for sentence in sentences if sentence.spans}


def without_unlabelled_files(files: Sequence[CorpusFile]) -> list[CorpusFile]:
    """Empty each file, or folder of files, that has so much text and no mention that it cannot have been annotated."""
    bare = {file for file in files if _may_be_unlabelled(file)}
    labelled = [file for file in files if file not in bare]
    if bare and (tokens := sum(map(_tokens, labelled))):
        rate = sum(len(sentence.spans) for file in labelled for sentence in file.sentences) / tokens
        mixed_folders = {file.path.parent for file in labelled}
        parts = {file: file.path if file.path.parent in mixed_folders else file.path.parent for file in bare}
        sizes: Counter[PurePath] = Counter()
        for file, part in parts.items():
            sizes[part] += _tokens(file)
        unlabelled = {file for file, part in parts.items() if rate * sizes[part] >= _UNLIKELY_ABSENCE}
        files = [replace(file, sentences=[], layout_places=[]) if file in unlabelled else file for file in files]
    if not any(file.sentences for file in files) and (left_out := sum(map(count_unannotated, files))):
        raise NothingAnnotated(
            files[0].address or files[0].path,
            f"nobody has annotated its sentences ({left_out:,}), and a prediction is no annotation. "
            "Export the annotations too. To read predictions, or text with no mentions, give --with-unannotated.",
        )
    return list(files)


def count_unannotated(file: CorpusFile) -> int:
    """The sentences that were left out."""
    return len(file.layout.sentences) - len(file.sentences)


def _may_be_unlabelled(file: CorpusFile) -> bool:
    """Where a file names its annotator, they have said that there is nothing."""
    layout = file.layout
    return not (layout.options.with_unannotated or layout.names_annotators or any(one.spans for one in file.sentences))


def _tokens(file: CorpusFile) -> int:
    return sum(len(sentence.tokens) for sentence in file.sentences)
