"""What a workspace stores: the tasks that were put to reviewers, and the log of what they answered."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Span, Spans, Text
from spanmend.corpus.text import printable
from spanmend.detect.finding import ErrorGroup, Finding
from spanmend.review.anchors import Anchor

Kind = Literal["sentence", "adjudication", "group", "range", "list"]
Choice = Literal["accept", "keep", "edit", "ambiguous", "broken"]
WHOLE_SENTENCE_KINDS = ("sentence", "adjudication")
SET_ASIDE = ("ambiguous", "broken")


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Cue(Record):
    """A finding, as it was shown."""

    start: int
    end: int
    detector: str
    reason: str
    fix: Edit | None = None
    error_group: ErrorGroup = "wrong"

    @property
    def place(self) -> Span:
        return Span(self.start, self.end, "")

    def is_borne_out_by(self, change: Edit) -> bool:
        """Whether a change is this finding's fix or, where it had none, is at its place."""
        if not change:
            return self.fix == change  # a repair of malformed tags
        return change.extent.overlaps(self.place) if self.fix is None else change in self.fix.parts()

    @classmethod
    def of(cls, finding: Finding) -> "Cue":
        return cls(
            start=finding.start,
            end=finding.end,
            detector=finding.detector,
            reason=printable(finding.reason),
            fix=finding.fix,
            error_group=finding.error_group,
        )


class Item(Record):
    """One sentence's part in a task."""

    anchor: Anchor
    line: int
    text: Text
    original: Spans
    """Its spans in the user's file. If those change, the answer is stale."""
    shown: Spans
    fix: Edit | None = None
    cues: tuple[Cue, ...] = ()
    count: int = 1
    """In a list: how often this mention has this type."""
    marked: tuple[int, ...] = ()
    """In a list: the surprising tokens."""


class EarlierAnswer(Record):
    """An answer that a later task puts before its reviewer."""

    reviewer: str
    choice: Choice | None
    spans: Spans | None
    note: str = ""
    problem: str | None = None


class Task(Record):
    """A question put to reviewers, with exactly the spans and the fix that it showed."""

    key: str = ""
    kind: Kind
    items: tuple[Item, ...]
    title: str = ""
    score: float = 0.0
    needed: int = 1
    """How many reviewers must answer before it applies."""
    parent: str | None = None
    """The task that this one asks again. Their answers count together."""
    replaces: str | None = None
    """The `version` of the unusable verdict that this one asks again."""
    earlier: tuple[EarlierAnswer, ...] = ()
    population: int | None = None
    """Where it was drawn at random: from how many sentences."""
    source: str | None = None
    """Where a task that we did not push was answered."""


class Verdict(Record):
    """One reviewer's answer on one task. A later one from the same origin supersedes it."""

    entry: Literal["verdict"] = "verdict"
    origin: str
    """The annotation that it came from."""
    task: str
    task_copy: str
    """Which copy of the task was answered: a task is pushed again if it vanishes from the server."""
    reviewer: str
    time: datetime
    seconds: float | None = None
    choice: Choice | None = None
    skipped: bool = False
    edits: dict[int, Edit] = Field(default_factory=dict)
    """By item, the difference from what was shown. An empty edit repairs malformed tags, or ticks a list's pair."""
    drawn: Spans | None = None
    problem: str | None = None
    """Why the answer cannot be used as it is."""
    remarks: tuple[str, ...] = ()
    note: str = ""
    raw: str = ""
    """The answer as it arrived."""

    @property
    def version(self) -> str:
        return f"{self.origin}/{self.time.timestamp()}"


class Retraction(Record):
    """The reviewer deleted the annotation."""

    entry: Literal["retraction"] = "retraction"
    origin: str
    time: datetime


class Withdrawal(Record):
    """The corpus's owner took verdicts out of the reckoning, or put them back."""

    entry: Literal["withdrawal"] = "withdrawal"
    versions: tuple[str, ...]
    time: datetime
    undone: bool = False


Entry = Verdict | Retraction | Withdrawal
ENTRIES: TypeAdapter[Entry] = TypeAdapter(Annotated[Entry, Field(discriminator="entry")])
