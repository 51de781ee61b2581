"""What a user must be told about the reading of their corpus: each guess, and all that was left out."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from spanmend.corpus.files.unannotated import count_unannotated
from spanmend.corpus.model import Corpus

_NAMES_LISTED = 5


def warn_of_omissions(corpus: Corpus, passed_over: Sequence[Path]) -> None:
    for remark in _remarks(corpus, passed_over):
        _warn_once(remark)


def _remarks(corpus: Corpus, passed_over: Sequence[Path]) -> Iterator[str]:
    if passed_over:
        yield f"Passed over, as no annotation shows: {_some(passed_over)}. Name a file to have it read."
    guessed: dict[str, list[str]] = defaultdict(list)
    for file in corpus.files:
        for source in file.layout.inputs_of_guessed_encoding:
            guessed[source.encoded.codec].append(f"{source.path}, line {source.encoded.guessed_at}")
    for codec, places in guessed.items():
        yield f"{_some(places)}: not valid UTF-8, so read as {codec}. If it looks garbled, set --encoding."
    remarked: dict[str, list[Path]] = defaultdict(list)
    for file in corpus.files:
        for remark in file.layout.remarks:
            remarked[remark].append(file.path)
    yield from (f"{_some(paths)}: {remark}" for remark, paths in remarked.items())
    if not any(sentence.spans for sentence in corpus.sentences):
        layout = corpus.files[0].layout
        others = f" Labels are also in {', '.join(layout.other_columns)}." if layout.other_columns else ""
        example = ", as in --column UPOS for parts of speech" if layout.facts["format"] == "CoNLL-U" else ""
        remedy = f"If its labels are elsewhere, set --column{example}."
        yield f"The corpus has no mentions where it was read.{others} {remedy}"
    if incomplete := [file for file in corpus.files if count_unannotated(file)]:
        names = _some([file.address or file.path for file in incomplete])
        yield (
            f"Unannotated sentences left out: {sum(map(count_unannotated, incomplete)):,}, in "
            f"{names}. If they truly have no mentions, give --with-unannotated."
        )
    if untouched := sum(file.layout.untouched for file in corpus.files):
        yield f"Mentions kept untouched and not reviewed (discontinuous or misplaced): {untouched:,}."


def _some(names: Sequence[object]) -> str:
    more = f" and {len(names) - _NAMES_LISTED:,} more" if len(names) > _NAMES_LISTED else ""
    return "; ".join(map(str, names[:_NAMES_LISTED])) + more


@cache
def _warn_once(message: str) -> None:
    logging.getLogger("spanmend.corpus").warning(message)
