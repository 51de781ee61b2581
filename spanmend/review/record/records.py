"""What a workspace stores: the tasks that were put to reviewers, and the log of what became of them.

A field with a default can be added within a format. Any other change needs a new format, and a step in `migration`.
"""

import json
from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import LayerKind, RecordId, Sentence, Span, Spans, Text
from spanmend.corpus.text.display import join_tokens, location, printable
from spanmend.detect.finding import ErrorGroup, Finding
from spanmend.review.record.anchors import Anchor

Kind = Literal["sentence", "adjudication", "group", "range", "list", "addition"]
"""An addition is a sentence that the corpus lacks, which someone annotated elsewhere."""
Choice = Literal["accept", "keep", "edit", "ambiguous", "broken"]
WHOLE_SENTENCE_KINDS = ("sentence", "adjudication")
SET_ASIDE = ("ambiguous", "broken")
LISTED, FREQUENT = "list", "frequent"
"""The detectors that a list's items name: for a surprising pair, and for a common one."""
BULK = "relabel"
"""The source of a task that stands for a bulk change."""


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
    confidence: float | None = None
    ticked: bool = False
    """Among an item's options: whether it came chosen."""
    backers: tuple[str, ...] = ()
    """The opinions whose version of the place its fix is."""

    @property
    def place(self) -> Span:
        return Span(self.start, self.end, "")

    def is_borne_out_by(self, change: Edit) -> bool:
        """Whether a change is this finding's fix or, where it had none, is at its place."""
        if not change:
            return self.fix == change  # a repair of malformed tags
        return change.extent.overlaps(self.place) if self.fix is None else change in self.fix.parts()

    @classmethod
    def of(cls, finding: Finding, *, ticked: bool = False) -> Cue:
        return cls(
            start=finding.start,
            end=finding.end,
            detector=finding.detector,
            reason=printable(finding.reason),
            fix=finding.fix,
            error_group=finding.error_group,
            confidence=round(float(finding.confidence), 4),
            ticked=ticked,
            backers=finding.backers,
        )

    @classmethod
    def offering(cls, fix: Edit, reason: str = "", *, detector: str = "", ticked: bool) -> Cue:
        """An option that comes from people, and not from the queue."""
        start, end, _ = fix.extent if fix else (0, 0, "")
        return cls(start=start, end=end, detector=detector, reason=reason, fix=fix, ticked=ticked)


class Item(Record):
    """One sentence's part in a task."""

    anchor: Anchor
    line: int
    text: Text
    original: Spans
    """Its spans in the user's file. If those change, the answer is stale."""
    shown: Spans
    fix: Edit | None = None
    """A row's edit, or what a sentence's ticked options do together."""
    cues: tuple[Cue, ...] = ()
    options: tuple[Cue, ...] = ()
    """The fixes that a sentence's reviewer could take or leave one by one. `cues` has the other findings."""
    count: int = 1
    """In a list: how often this mention has this type."""
    marked: tuple[int, ...] = ()
    """In a list: the surprising tokens."""
    record: RecordId | None = None
    layer_kind: LayerKind = "flat"
    """What its reviewer was told: whether mentions may nest here, or each token has a tag."""

    @property
    def nests(self) -> bool:
        return self.layer_kind == "nested"

    @property
    def location(self) -> str:
        """Where it stood when the task was made."""
        return (
            location(self.anchor.file, self.line, self.record) if self.line else f"{self.anchor.file}, a new sentence"
        )

    @property
    def findings(self) -> tuple[Cue, ...]:
        return self.options + self.cues

    @property
    def offered(self) -> tuple[Cue, ...]:
        """The options. A fix that was stored without any is offered part by part, ticked."""
        if self.options or self.fix is None:
            return self.options
        return tuple(
            Cue.offering(part, next((cue.reason for cue in self.cues if cue.is_borne_out_by(part)), ""), ticked=True)
            for part in self.fix.parts() + [Edit()] * (not self.fix or any(cue.fix == Edit() for cue in self.cues))
        )

    @property
    def listed(self) -> Span:
        """In a list: the mention that stands for its pair."""
        return next(span for span in (*self.shown, *self.original) if span[:2] == self.cues[0].place[:2])

    @property
    def tokens(self) -> tuple[str, ...]:
        return tuple(self.text.string[start:end] for start, end in self.text.offsets)

    @classmethod
    def for_addition(cls, file: str, sentence: Sentence) -> Item:
        text = sentence.source or join_tokens(sentence.tokens)
        return cls(anchor=Anchor.at_end_of(file, sentence), line=0, text=text, original=(), shown=())


class EarlierAnswer(Record):
    """An answer that a later task puts before its reviewer."""

    reviewer: str
    choice: Choice | None
    edit: Edit | None = None
    """Its difference from what that person saw."""
    note: str = ""
    problem: str | None = None
    drawn: Spans | None = None
    """With `ticked`, how they left an answer that was unusable. The repeat starts from there."""
    ticked: tuple[int, ...] | None = None

    @classmethod
    def of(cls, verdict: Verdict, position: int) -> EarlierAnswer:
        """A usable answer's word on one item of its task."""
        edit = verdict.edit_on(position)
        return cls(reviewer=verdict.reviewer, choice=verdict.choice_on(position), edit=edit, note=verdict.note)


class Task(Record):
    """A question put to reviewers, with exactly the spans and the fix that it showed."""

    key: str = ""
    kind: Kind
    items: tuple[Item, ...]
    layer: int = 0
    """Which of the files' tag columns it is about: a place in the workspace's list of layers."""
    title: str = ""
    score: float = 0.0
    needed: int = 1
    """How many reviewers must answer before it applies."""
    parent: str | None = None
    """The task that this one asks again. Their answers count together."""
    replaces: str | None = None
    """The unusable verdict that this one asks again."""
    causes: tuple[str, ...] = ()
    """The verdicts that called for this task. It is obsolete once one of them has been changed or taken back."""
    outlasts: tuple[str, ...] = ()
    """In an adjudication from format 1: withdrawn verdicts whose corrections it had kept alive, and still does."""
    earlier: tuple[EarlierAnswer, ...] = ()
    population: int | None = None
    """Where it was drawn at random: from how many sentences."""
    sampled: int | None = None
    """In a group that offers the rest of a rule: how many of its items were shown. They are the first."""
    asked_of: str | None = None
    """The reviewer whose own answer called for it, and who should get it next."""
    doubted_left: int | None = None
    """How many flagged sentences were in no task yet, once this one had been made."""
    source: str | None = None
    """Where a task that we did not push was answered."""
    blind: bool = False
    """Its annotators worked elsewhere, and may not have seen the corrections in `shown`."""

    @property
    def question(self) -> str:
        """The key under which its answers count: its own, or that of the task that it asks again."""
        return self.parent or self.key

    @property
    def is_bulk(self) -> bool:
        """The owner changed all of its places at once. Nobody has read them."""
        return self.source == BULK

    @property
    def lists_frequent_pairs(self) -> bool:
        return self.kind == "list" and self.items[0].cues[0].detector == FREQUENT


class Verdict(Record):
    """One person's answer on one task. A later entry with the same `id` only changes its note."""

    entry: Literal["verdict"] = "verdict"
    id: str
    origin: str
    """The annotation that it came from. Everyone who updates that has a verdict of their own."""
    revision: str = ""
    """Tells this form of the annotation from its others."""
    replaces: str | None = None
    """The verdict that this one is an update of."""
    task: str
    task_copy: str = ""
    """Which copy of the task was answered: a task is pushed again if it vanishes from the server."""
    reviewer: str
    provisional: bool = False
    """`reviewer` is a stand-in, or was looked up from a user's number, until the server itself names them."""
    time: datetime
    seconds: float | None = None
    choice: Choice | None = None
    skipped: bool = False
    edits: dict[int, Edit] = Field(default_factory=dict)
    """By item, the difference from what was shown. An empty edit repairs malformed tags, or ticks a list's pair."""
    abstains: bool = False
    """It says nothing about the mentions that it left alone. That is how format 1 decided a task."""
    drawn: Spans | None = None
    ticked: tuple[int, ...] | None = None
    """The boxes that were ticked, by their place on the screen. None where it had no boxes."""
    problem: str | None = None
    """Why the answer cannot be used as it is."""
    remarks: tuple[str, ...] = ()
    note: str = ""
    raw: str = ""
    """The answer as it arrived."""

    @property
    def task_id(self) -> str:
        """The id that the answered copy had on its server."""
        return self.task_copy.partition("@")[0]

    def edit_on(self, position: int) -> Edit:
        """Its edit to one item, which is empty where it left the item alone."""
        return self.edits.get(position) or Edit()

    def choice_on(self, position: int) -> Choice | None:
        """An unticked row, or accepting where nothing was suggested, keeps the original."""
        return "keep" if self.choice == "accept" and position not in self.edits else self.choice

    def says_the_same(self, other: Verdict) -> bool:
        """Whether the two differ at most in their notes."""
        same_drawing = self.problem is None or (self.drawn, self.ticked) == (other.drawn, other.ticked)
        return same_drawing and all(
            getattr(self, name) == getattr(other, name) for name in ("task", "choice", "skipped", "edits", "problem")
        )


class Mark(Record):
    """Something that happened to verdicts, or with `undone`, its reversal."""

    verdicts: tuple[str, ...]
    time: datetime
    undone: bool = False


class Retraction(Mark):
    """Their own author took them back. They stop counting."""

    entry: Literal["retraction"] = "retraction"


class Withdrawal(Mark):
    """The corpus's owner took them out of the reckoning."""

    entry: Literal["withdrawal"] = "withdrawal"


class Loss(Mark):
    """They vanished from where they were given, and not by their author's hand. They still count."""

    entry: Literal["loss"] = "loss"
    rolled_back: bool = False
    """Their annotations are still there, in an earlier form."""


class Naming(Record):
    """We have learned who gave a verdict whose reviewer was provisional."""

    entry: Literal["naming"] = "naming"
    verdict: str
    reviewer: str


class Release(Record):
    """The owner lowered the overlap: the first `tasks` tasks need at most this many answers."""

    entry: Literal["release"] = "release"
    tasks: int
    needed: int


Entry = Verdict | Retraction | Withdrawal | Loss | Naming | Release
ENTRIES: TypeAdapter[Entry] = TypeAdapter(Annotated[Entry, Field(discriminator="entry")])


def to_json(record: BaseModel) -> str:
    """Not pydantic's own JSON, which refuses the surrogates that stand for undecodable bytes in a name."""
    fields = record.model_dump(mode="json", exclude_defaults=True)
    kind = {"entry": record.entry} if isinstance(record, Entry) else {}
    return json.dumps(kind | fields, separators=(",", ":"))
