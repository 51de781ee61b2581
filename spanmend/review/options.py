"""How a team reviews. The workspace remembers these, so each is given once."""

from dataclasses import asdict, dataclass, replace

from spanmend.errors import SpanmendError

POLICIES = ("unanimous", "majority")
MAX_OVERLAP = 50


@dataclass(frozen=True)
class ReviewOptions:
    """What is left out stays as it was: at first one reviewer a task, and unanimous."""

    overlap: int | None = None
    overlap_share: float | None = None
    policy: str | None = None
    extra_type: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.overlap is not None and not 1 <= self.overlap <= MAX_OVERLAP:
            raise SpanmendError(f"--overlap is {self.overlap}. Give a number of reviewers from 1 to {MAX_OVERLAP}.")
        if self.overlap_share is not None and not 0 <= self.overlap_share <= 1:
            raise SpanmendError(f"--overlap-share is {self.overlap_share}. Give a share from 0 to 1, such as 0.2.")
        if self.policy not in (None, *POLICIES):
            raise SpanmendError(f"--policy is {self.policy!r}. Choose {' or '.join(POLICIES)}.")

    @property
    def most_needed(self) -> int | None:
        """The most answers that a task should wait for, once the user has said."""
        return 1 if self.overlap_share == 0 else self.overlap

    def updated(self, given: ReviewOptions) -> ReviewOptions:
        return replace(self, **{name: value for name, value in asdict(given).items() if value not in (None, ())})
