"""How each kind of grouped fix has fared, which decides how much more of it reviewers are shown."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from spanmend.review.resolve.ballots import Ballot

TRIAL_SCREENS = 2


@dataclass
class Trial:
    """The groups with one title."""

    open: int = 0
    decided: int = 0
    has_exception: bool = False
    was_offered_whole: bool = False

    @property
    def room(self) -> int:
        """How many more screens may be opened before the answers to the open ones are known."""
        return max(0, TRIAL_SCREENS - self.open - (self.decided if self._is_clean_so_far else 0))

    @property
    def is_passed(self) -> bool:
        """Whether it is time to offer all the rest at once."""
        return self._is_clean_so_far and self.decided >= TRIAL_SCREENS

    @property
    def _is_clean_so_far(self) -> bool:
        return not self.has_exception and not self.was_offered_whole


def trials(ballots: Iterable[Ballot]) -> dict[str, Trial]:
    by_title: dict[str, Trial] = defaultdict(Trial)
    for ballot in ballots:
        if ballot.task.kind == "group" and (ballot.decided or ballot.open):
            trial = by_title[ballot.task.title]
            trial.decided += ballot.decided
            trial.open += not ballot.decided
            trial.was_offered_whole |= ballot.task.sampled is not None
            trial.has_exception |= any(len(vote.edits) < len(ballot.task.items) for vote in ballot.votes)
    return by_title
