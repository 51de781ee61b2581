"""Two releases of a corpus, whose text may differ too: the sentences that both have, and the rest."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import Literal, NamedTuple

from spanmend.corpus.comparing.aligning import common_runs, counterparts, joined
from spanmend.corpus.comparing.matching import match_equal
from spanmend.corpus.model import Corpus, CorpusFile, Sentence
from spanmend.corpus.text.positions import visible
from spanmend.errors import SpanmendError
from spanmend.measure.pairing import FilePair, files_by_name, on_common_tokens


class Unshared(NamedTuple):
    """A sentence that only one version has. One whose text was changed is two of these."""

    version: Literal["before", "after"]
    file: CorpusFile
    sentence: Sentence


class Releases(NamedTuple):
    pairs: list[FilePair]
    """For each file of the first version, the sentences that the second has too, in any of its files."""
    unshared: list[Unshared]
    earlier_of: dict[CorpusFile, CorpusFile]
    """For a file of the second version, that of the first with its name."""


class _Placed(NamedTuple):
    file: CorpusFile
    place: int
    sentence: Sentence


type _Shared = dict[int, tuple[Sentence, Sentence]]
"""By its place in a file of the first version: a sentence, or a run that the versions cut differently, in both."""


def align_releases(first: Corpus, second: Corpus) -> Releases:
    """Sentences are the same if their characters are, however they are tokenised, cut or ordered."""
    by_name = files_by_name(first, second)
    shared: dict[CorpusFile, _Shared] = {file: {} for file in first.files}
    ours = [one for file in first.files if file not in by_name for one in _placed(file, file.sentences)]
    theirs = [one for file in second.files if file not in by_name.values() for one in _placed(file, file.sentences)]
    for left, right in by_name.items():
        sentences, others = left.sentences, counterparts(left, right)
        our_rest, their_rest = set(range(len(sentences))), set(range(len(others)))
        for run, other_run in _runs(sentences, others):
            shared[left][run.start] = (
                joined(sentences[run.start : run.stop]),
                joined(others[other_run.start : other_run.stop]),
            )
            our_rest.difference_update(run)
            their_rest.difference_update(other_run)
        ours += (_Placed(left, place, sentences[place]) for place in sorted(our_rest))
        theirs += (_Placed(right, place, others[place]) for place in sorted(their_rest))
    moved = _match([one.sentence for one in ours], [one.sentence for one in theirs])
    for our, their in moved.items():
        shared[ours[our].file][ours[our].place] = ours[our].sentence, theirs[their].sentence
    if ours and theirs and not any(shared.values()):
        names = f"{first.files[0].path} and {second.files[0].path}"
        raise SpanmendError(f"The two versions, {names}, share no sentence. Give two versions of one corpus.")
    arrived = set(moved.values())
    unshared = [Unshared("before", one.file, one.sentence) for n, one in enumerate(ours) if n not in moved]
    unshared += (Unshared("after", one.file, one.sentence) for n, one in enumerate(theirs) if n not in arrived)
    pairs = [_pair(file, own) for file, own in shared.items()]
    return Releases(pairs, unshared, {right: left for left, right in by_name.items()})


def _placed(file: CorpusFile, sentences: Iterable[Sentence]) -> Iterator[_Placed]:
    return (_Placed(file, place, sentence) for place, sentence in enumerate(sentences))


def _runs(first: Sequence[Sentence], second: Sequence[Sentence]) -> Iterator[tuple[range, range]]:
    """The runs of sentences that have the same text in two versions of one file."""
    in_order = list(common_runs(first, second))
    if in_order and (in_order[-1][0].stop, in_order[-1][1].stop) == (len(first), len(second)):
        yield from in_order
        return
    matched = _match(first, second)
    yield from ((range(our, our + 1), range(their, their + 1)) for our, their in matched.items())
    # What follows a shared sentence in both may still be one text, cut differently.
    arrived = set(matched.values())
    for our, their in ((-1, -1), *matched.items()):
        if our + 1 not in matched and their + 1 not in arrived:
            ours = list(takewhile(lambda place: place not in matched, range(our + 1, len(first))))
            theirs = list(takewhile(lambda place: place not in arrived, range(their + 1, len(second))))
            for run, other in common_runs([first[place] for place in ours], [second[place] for place in theirs]):
                yield _shifted(run, our + 1), _shifted(other, their + 1)


def _shifted(run: range, by: int) -> range:
    return range(run.start + by, run.stop + by)


def _match(first: Sequence[Sentence], second: Sequence[Sentence]) -> dict[int, int]:
    """Copies with the same labels go together first, so that reordering a corpus changes nothing."""
    matched = match_equal([one[:2] for one in first], [one[:2] for one in second])
    arrived = set(matched.values())
    ours = [place for place in range(len(first)) if place not in matched]
    theirs = [place for place in range(len(second)) if place not in arrived]
    by_text = match_equal([visible(first[n].tokens) for n in ours], [visible(second[n].tokens) for n in theirs])
    return matched | {ours[our]: theirs[their] for our, their in by_text.items()}


def _pair(file: CorpusFile, shared: _Shared) -> FilePair:
    places = sorted(shared)
    both = [shared[place] for place in places]
    both = [(one, other) if one.tokens == other.tokens else on_common_tokens(one, other) for one, other in both]
    return FilePair(file, [one for one, _ in both], [other for _, other in both], places)
