"""Reviewers' outcomes, turned into what the ranking learns from."""

from collections.abc import Mapping, Sequence

import numpy as np

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Sentence, Span, Spans
from spanmend.rank.candidate import Outcome


class Reviewed:
    """Which sentences were read whole, what was changed, and which places of the others were judged."""

    def __init__(self, sentences: Sequence[Sentence], outcomes: Mapping[int, Outcome], *, nests: bool = False) -> None:
        self.sentences, self.outcomes, self.nests = sentences, dict(outcomes), nests
        self.whole = np.zeros(len(sentences), bool)
        self.whole[[number for number, outcome in outcomes.items() if outcome.whole]] = True
        self.changes = {
            number: Edit.between(sentences[number].spans, outcome.spans).parts()
            for number, outcome in outcomes.items()
            if outcome.spans != sentences[number].spans
        }
        self.judged: dict[int, Spans] = {
            number: tuple(edit.extent for edit in (*self.changes.get(number, ()), *outcome.rejected) if edit)
            for number, outcome in outcomes.items()
            if not outcome.whole
        }

    def spans(self, number: int) -> Spans:
        """The sentence's spans as they stand now."""
        return self.outcomes[number].spans if number in self.outcomes else self.sentences[number].spans

    def is_judged(self, number: int, place: Span) -> bool:
        return any(place.overlaps(judged) for judged in self.judged.get(number, ()))

    def is_changed(self, number: int, place: Span) -> bool:
        return any(place.overlaps(edit.extent) for edit in self.changes.get(number, ()))

    def is_rejected(self, number: int, edit: Edit) -> bool:
        return number in self.outcomes and edit in self.outcomes[number].rejected

    def is_made(self, number: int, edit: Edit) -> bool:
        return edit.is_made_in(self.spans(number))

    def allows(self, number: int, edit: Edit) -> bool:
        """Whether the edit may still be suggested."""
        return edit.fits(self.spans(number), nests=self.nests) and not self.is_rejected(number, edit)
