"""What a workspace knows about each of its files: the versions that the user gave it, and what we wrote from them."""

from collections.abc import Mapping, Sequence
from hashlib import sha256

from pydantic import BaseModel, Field

from spanmend.corpus.edits import Edit
from spanmend.corpus.formats.input import Guesses
from spanmend.corpus.model import CorpusFile, Role, Sentence, Spans
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.text.positions import visible
from spanmend.review.originals.parsing import Parsing
from spanmend.review.originals.projects import Overruled, TrackedProject
from spanmend.review.record.database import Remembered


def fingerprint(data: bytes) -> str:
    return sha256(data).hexdigest()[:32]


class InPlace(BaseModel):
    """What of ours the user's own file held when we last saw it."""

    fingerprint: str = ""
    spans: dict[int, Spans] = Field(default_factory=dict)
    """By place."""
    appended: list[Sentence] = Field(default_factory=list)

    @property
    def count(self) -> int:
        return len(self.spans) + len(self.appended)

    def shared_with(self, present: InPlace) -> InPlace:
        """What the file is sure to hold while its `present` form is being replaced by this one."""
        texts = {visible(sentence.tokens) for sentence in self.appended}
        return InPlace(
            fingerprint=present.fingerprint,
            spans={place: spans for place, spans in present.spans.items() if place in self.spans},
            appended=[sentence for sentence in present.appended if visible(sentence.tokens) in texts],
        )


class FileVersion(BaseModel):
    """A file as the user made it, without our corrections."""

    original: str
    """The fingerprint of its byte copy."""
    guesses: Guesses = Guesses()
    """What reading it had to guess. Kept, so that neither our corrections nor a later guess move its sentences."""
    written: list[str] = Field(default_factory=list)
    """Fingerprints of it with our corrections in."""
    applied: dict[int, list[Spans]] = Field(default_factory=dict)
    """By place, every labelling that `apply` has written, the latest last."""
    before: dict[int, Spans] = Field(default_factory=dict)
    """The original spans at those places, from which a lost copy can be made again."""
    appended: list[Sentence] = Field(default_factory=list)
    """The sentences that `apply` last added to its end, in a copy or in place."""
    in_place: InPlace | None = None
    """None while only copies have been written."""
    overruled: Overruled = Field(default_factory=list)
    taken_over: list[str] = Field(default_factory=list)
    """The visible text of added sentences that the user has since edited or deleted. They are not added again."""

    @property
    def is_untouched(self) -> bool:
        """Whether we have never written anything else from it."""
        return not (self.applied or self.appended or self.in_place or self.overruled or self.taken_over)

    def covers(self, data_print: str) -> bool:
        return data_print == self.original or data_print in self.written

    def is_as_we_left_it(self, data_print: str) -> bool:
        return data_print == (self.in_place.fingerprint if self.in_place else self.original)

    def our_labellings(self, place: int) -> list[Spans]:
        """The spans that are ours if the user's file has them. Going back to an earlier labelling is their own edit."""
        if self.in_place and place in self.in_place.spans:
            return [self.in_place.spans[place], self.applied[place][-1]]
        return self.applied[place]

    def add_inner_mentions(self, file: CorpusFile) -> None:
        """Complete the labellings that were noted while nested mentions were written back unread."""
        for place in (place for place in self.applied if place < len(file.sentences)):
            add_inner = Edit.between(file.without_inner(place), file.sentences[place].spans).apply
            self.applied[place] = list(map(add_inner, self.applied[place]))
            for by_place in (self.before, self.in_place.spans if self.in_place else {}):
                if place in by_place:
                    by_place[place] = add_inner(by_place[place])

    def note_written(
        self, file: CorpusFile, data: bytes, changes: Mapping[int, Spans], appended: Sequence[Sentence]
    ) -> None:
        if not self.covers(written := fingerprint(data)):
            self.written.append(written)
        for place, spans in changes.items():
            self.applied[place] = [*(other for other in self.applied.get(place, ()) if other != spans), spans]
            self.before[place] = file.sentences[place].spans
        self.appended = list(appended)


class Tracked(BaseModel):
    """One file under review."""

    name: str
    path: str
    """Relative to the workspace, so that the two can move together."""
    role: Role
    genre: str | None
    versions: list[FileVersion] = Field(default_factory=list)
    """The present one comes last. Earlier ones are kept, since a switch of branch may bring them back."""
    retired: bool = False
    """It was gone when the user last named the corpus."""
    project: TrackedProject | None = None
    """Where it is the mirror of a project. Then it is in the workspace, and has only its present version."""
    earlier_parsing: Parsing | None = None
    """Where its tasks are from format 2 or before, and need it read as it was then: the options that this takes."""

    @property
    def version(self) -> FileVersion:
        return self.versions[-1]

    @property
    def overruled(self) -> Overruled:
        return self.project.overruled if self.project else self.version.overruled

    def options(self, parsing: Parsing) -> ReadOptions:
        """How to read it, in a workspace with that parsing."""
        return (self.earlier_parsing.updated(parsing.options) if self.earlier_parsing else parsing).options

    def version_of(self, data_print: str) -> FileVersion | None:
        """The latest version that has looked like this, preferably when we last saw it."""
        covering = [version for version in reversed(self.versions) if version.covers(data_print)]
        return max(covering, key=lambda version: version.is_as_we_left_it(data_print), default=None)

    def holds_corrections(self, data_print: str) -> bool:
        """Whether we wrote corrections into the user's file, and it has not simply been put back as it was."""
        in_place = self.version.in_place if self.versions else None
        return bool(in_place and in_place.count and data_print != self.version.original)

    def go_on_with(self, version: FileVersion) -> None:
        self.versions = [*(other for other in self.versions if other is not version), version]


class Files(Remembered):
    stored_as = "files"
    tracked: list[Tracked] = Field(default_factory=list)
    parsing: Parsing = Parsing()
    layers: list[str] = Field(default_factory=list)
    """The names of the tag columns that have been under review. Empty until --column first changes."""
    layer: int = 0
    outputs: list[str] = Field(default_factory=list)
    """Folders of corrected copies, which are no part of the corpus."""
    unsettled: list[str] = Field(default_factory=list)
    """After an upgrade from format 2: the files of which we have yet to find out how they were read."""
    tasks_without_inner: int = 0
    """So many of the first tasks are from format 3 or before, and show no nested mention."""
    written_without_inner: list[str] = Field(default_factory=list)
    """After an upgrade from those: the files whose versions do not list their nested mentions yet."""

    def change_layer(self, old: str, new: str) -> None:
        self.layers = list(dict.fromkeys([*(self.layers or [old]), new]))
        self.layer = self.layers.index(new)
