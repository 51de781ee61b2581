"""Label Studio projects under review. The workspace keeps each as an export without our corrections."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from pydantic import BaseModel, Field

from spanmend.corpus.files.remote import Mirror, plug_in
from spanmend.corpus.model import CorpusFile, Spans
from spanmend.corpus.options import ReadOptions
from spanmend.progress import Progress
from spanmend.review.record.anchors import Anchor
from spanmend.review.record.workspace import Workspace

Overruled = list[tuple[Anchor, int]]
"""Sentences whose correction a person has changed by hand, each with the number of tasks made until then."""


class TrackedProject(BaseModel):
    address: str
    identity: str
    types: tuple[str, ...] = ()
    """Those of its labelling config."""
    overruled: Overruled = Field(default_factory=list)
    exported: str = ""
    """The fingerprint of the last corrected export, which the next may replace."""
    is_trusted: bool = True
    """False where the address may have come with someone else's workspace. Then it gets no token until it is named."""


class Corrections(NamedTuple):
    """What a project should hold."""

    file: CorpusFile
    project: TrackedProject
    changes: Mapping[int, Spans]
    """By place, as are `anchors` and `trimmed`."""
    anchors: Mapping[int, Anchor]
    trimmed: Collection[int]
    relabelled: Collection[str]
    """By their anchors' `words`, the sentences that have only stale verdicts, since their labels have changed."""
    rewritten: Collection[str]
    """The same for those whose tokens have."""
    tasks_made: int


@dataclass
class ProjectChanges:
    """What `apply` has done to a project, or would do. Tasks are known by their ids."""

    address: str
    places: list[int] = field(default_factory=list)
    """The corrected sentences that the project did not have yet."""
    updated: list[int] = field(default_factory=list)
    created: list[int] = field(default_factory=list)
    """Tasks with several annotators, which get a ground truth."""
    restored: list[int] = field(default_factory=list)
    """Tasks whose corrections no longer stand."""
    changed_meanwhile: list[int] = field(default_factory=list)
    """Tasks in which someone has just edited a corrected sentence. That sentence is left as they made it."""


class ProjectPlugIn(Protocol):
    def mirror_for_review(
        self, workspace: Workspace, address: str, options: ReadOptions, asked: Asked, progress: Progress
    ) -> tuple[Mirror, Overruled, bytes]:
        """The last is an export of the project as it is now, but without what we have written into it."""

    def corrected_export(self, workspace: Workspace, corrections: Corrections) -> tuple[bytes, ProjectChanges]:
        """The project as it would be, and what would change. No server is called."""

    def write_back(self, workspace: Workspace, corrections: Corrections, progress: Progress) -> ProjectChanges: ...


class Asked(NamedTuple):
    """What the review has asked so far."""

    tasks: int
    records: Collection[tuple[str, object]]
    """The file and the record of each sentence."""


def projects() -> ProjectPlugIn:
    found: ProjectPlugIn = plug_in()
    return found
