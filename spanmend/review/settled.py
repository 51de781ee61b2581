"""What a review has settled, carried over to a fresh reading of its files, or of their corrected copies."""

from itertools import chain
from typing import NamedTuple

from spanmend.corpus.model import Corpus, CorpusFile, Spans
from spanmend.rank.candidate import Outcome
from spanmend.review.originals.parsing import layer_of
from spanmend.review.record.anchors import FileIndex
from spanmend.review.session import Review


class Settled(NamedTuple):
    corpus: Corpus
    """The given one, with the review's bulk changes: the one to rank."""
    outcomes: dict[int, Outcome]
    unapplied: set[int]
    """The sentences that have a correction that the files do not have yet."""

    @property
    def corrected(self) -> Corpus:
        return self.corpus.with_spans({number: outcome.spans for number, outcome in self.outcomes.items()})


def settled_in(review: Review, corpus: Corpus) -> Settled:
    """A verdict holds for a sentence that has the labels that were judged, or those that the review gave it."""
    resolution, original = review.resolution, review.original
    baseline, learned = resolution.baseline(), resolution.outcomes
    unapplied: dict[int, Spans] = {}  # with the spans to rank, which have the bulk changes and no other
    outcomes = {}
    for reviewed, states in original.by_file({n: (n, state) for n, state in resolution.sentences.items()}).items():
        if not (states and (file := _counterpart(reviewed, corpus))):
            continue
        first = corpus.starts[list(corpus.files).index(file)]
        index = FileIndex(file.name, file.sentences, by_record=reviewed.address is not None)
        for number, state in states.values():
            place = index.find(review.locator.anchor(number))
            if place is None or file.sentences[place].spans not in (original.sentences[number].spans, state.spans):
                continue
            if file.sentences[place].spans != state.spans:
                unapplied[first + place] = baseline.sentences[number].spans
            if number in learned:
                outcomes[first + place] = learned[number]
            elif state.set_aside and not state.conflicts:
                outcomes[first + place] = Outcome(state.spans)
    for number, outcome in outcomes.items():
        outcomes[number] = outcome._replace(offered=tuple(one._replace(sentence=number) for one in outcome.offered))
    return Settled(corpus.with_spans(unapplied), outcomes, set(unapplied))


def _counterpart(reviewed: CorpusFile, corpus: Corpus) -> CorpusFile | None:
    """The same file or project, or else a file of the same name; in either case with its labels in the same place."""
    where = reviewed.address or reviewed.path.resolve()
    alike = chain(
        (file for file in corpus.files if (file.address or file.path.resolve()) == where),
        (file for file in corpus.files if file.name == reviewed.name),
        (file for file in corpus.files if file.path.name == reviewed.path.name and len(corpus.files) == 1),
    )
    found = next(alike, None)
    return found if found and layer_of(found) == layer_of(reviewed) else None
