"""What a workspace knows about each of its files: the versions that the user gave it, and what we wrote from them."""

from collections.abc import Mapping
from hashlib import sha256

from pydantic import BaseModel, Field

from spanmend.corpus.model import Role, Sentence, Spans
from spanmend.review.anchors import Anchor


def fingerprint(data: bytes) -> str:
    return sha256(data).hexdigest()[:32]


class Version(BaseModel):
    """A file as the user made it, without our corrections."""

    original: str
    """The fingerprint of its byte copy."""
    written: list[str] = Field(default_factory=list)
    """Fingerprints of it with our corrections in. A file that matches one has not been edited."""
    applied: dict[int, list[Spans]] = Field(default_factory=dict)
    """By place, every labelling that `apply` has written, the latest last."""
    in_place: list[int] | None = None
    """The places that we last changed in the user's own file; None while only copies have been written."""
    overruled: list[tuple[Anchor, int]] = Field(default_factory=list)
    """Sentences whose correction the user undid by hand, each with the number of tasks made until then."""
    appended: list[Sentence] = Field(default_factory=list)
    """New sentences that `apply` adds to its end."""
    appended_in_place: int = 0
    """How many of those are in the user's own file already."""

    def covers(self, data_print: str) -> bool:
        return data_print == self.original or data_print in self.written

    def note_written(self, data: bytes, changes: Mapping[int, Spans], *, in_place: bool) -> None:
        if not self.covers(written := fingerprint(data)):
            self.written.append(written)
        for place, spans in changes.items():
            self.applied[place] = [*(other for other in self.applied.get(place, ()) if other != spans), spans]
        if in_place:
            self.in_place, self.appended_in_place = list(changes), len(self.appended)


class Tracked(BaseModel):
    """One file under review."""

    name: str
    path: str
    """Relative to the workspace, so that the two can move together."""
    role: Role
    genre: str | None
    versions: list[Version] = Field(default_factory=list)
    """The present one comes last. Earlier ones are kept, since a switch of branch may bring them back."""
    retired: bool = False
    """It was gone when the user last named the corpus."""

    @property
    def version(self) -> Version:
        return self.versions[-1]

    def version_of(self, data: bytes) -> Version | None:
        data_print = fingerprint(data)
        return next((version for version in reversed(self.versions) if version.covers(data_print)), None)
