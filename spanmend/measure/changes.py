"""What differs between two versions of a corpus: the counts behind the paper's Tables 1 and 2."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import ne
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Corpus, CorpusFile, LayerKind, Sentence
from spanmend.corpus.schemes import UNTAGGED, tag_sets
from spanmend.frames import data_frame
from spanmend.measure.pairing import FilePair
from spanmend.measure.releases import Unshared, align_releases

if TYPE_CHECKING:
    from pandas import DataFrame

Grouping = Literal["file", "role", "genre"]

KINDS = ("deleted", "added", "span_changed", "type_changed", "span_and_type_changed", "split", "merged", "regrouped")
STATISTICS = (
    *("tokens", "sentences", "changed_tokens", "changed_sentences", "mentions_before", "mentions_after", *KINDS),
    *("split_into", "merged_from", "regrouped_from", "regrouped_into", "repaired_tags"),
    *("appended_sentences", "appended_mentions"),
    *("sentences_only_before", "sentences_only_after", "mentions_only_before", "mentions_only_after"),
)
ALL = "all"
_MOST_COLUMNS = 6
_ROLES = ("train", "dev", "test")


class Change(NamedTuple):
    """Old and new mentions that are linked by overlapping, and the sentence that they are in."""

    file: CorpusFile
    sentence: int
    """Its number in the corpus."""
    original: Sentence
    edit: Edit
    kind: str

    @property
    def tags(self) -> tuple[str, str]:
        """Where each token has a tag: the old one and the new."""
        old, new = (spans[0].type if spans else UNTAGGED for spans in self.edit)
        return old, new

    def __repr__(self) -> str:
        return f"Change({self.file.name}:{self.original.line}, {self.kind}, {self.edit})"


class Counts(NamedTuple):
    """The figures for one file, or for several together."""

    statistics: Counter[str]
    before: Counter[str]
    """Mentions by type in the original."""
    after: Counter[str]
    relabelled: Counter[str]
    """Each type's net gain from changes other than adding and deleting."""

    @classmethod
    def total(cls, parts: Iterable[Counts]) -> Counts:
        total = cls(Counter(), Counter(), Counter(), Counter())
        for part in parts:
            for counter, more in zip(total, part, strict=True):
                counter.update(more)
        return total

    @property
    def types(self) -> list[str]:
        return sorted(self.before.keys() | self.after.keys())

    def of_type(self, kind: str) -> dict[str, int]:
        before, after = self.before[kind], self.after[kind]
        return {"before": before, "after": after, "change": after - before, "relabelled": self.relabelled[kind]}

    def to_dict(self) -> dict[str, Any]:
        statistics = {name: self.statistics[name] for name in STATISTICS}
        return {**statistics, "types": {kind: self.of_type(kind) for kind in self.types}}


@dataclass(frozen=True)
class Comparison:
    """Every change between two versions of a corpus, and the counts for each file."""

    changes: list[Change]
    files: dict[CorpusFile, Counts]
    unshared: list[Unshared]
    """The sentences that only one version has. Their mentions are in no change, and in no count of a type."""
    layer_kind: LayerKind = "flat"

    def __repr__(self) -> str:
        return f"Comparison(changes={len(self.changes)}, files={len(self.files)})"

    @property
    def total(self) -> Counts:
        return Counts.total(self.files.values())

    def grouped(self, by: Grouping | None = None) -> dict[str, Counts]:
        """The counts for each file, role or genre. The default is by file, or by role where files are many."""
        by = by or ("file" if len(self.files) <= _MOST_COLUMNS else "role")
        groups: dict[str, list[Counts]] = defaultdict(list)
        for file in sorted(self.files, key=lambda file: _ROLES.index(file.role)):
            groups[group_of(file, by)].append(self.files[file])
        return {name: Counts.total(parts) for name, parts in groups.items()}

    def columns(self, by: Grouping | None = None) -> list[tuple[str, Counts]]:
        """The groups, and after them their total if there are several."""
        groups = list(self.grouped(by).items())
        return groups if len(groups) == 1 else [*groups, (ALL, self.total)]

    def to_dict(self, by: Grouping | None = None) -> dict[str, Any]:
        groups = {name: counts.to_dict() for name, counts in self.grouped(by or "file").items()}
        unshared = [{"only": only, "file": file.name, "line": one.line} for only, file, one in self.unshared]
        figures = {**self.total.to_dict(), f"{by or 'file'}s": groups, "unshared": unshared}
        if self.layer_kind == "tags":
            figures["confusion"] = [{"from": a, "to": b, "count": n} for (a, b), n in self.confusion.most_common()]
        return figures

    @property
    def confusion(self) -> Counter[tuple[str, str]]:
        """Where each token has a tag: how often one became another."""
        return Counter(change.tags for change in self.changes)

    def statistics(self, by: Grouping | None = None) -> DataFrame:
        """Table 1: a row for each statistic, a column for each group of files."""
        names, groups = zip(*self.columns(by), strict=True)
        rows = [[counts.statistics[statistic] for counts in groups] for statistic in STATISTICS]
        return data_frame(rows, names).set_axis(list(STATISTICS)).rename_axis("statistic")

    def types(self, by: Grouping | None = None) -> DataFrame:
        """Table 2: for each type and group of files, its mentions before and after."""
        columns = self.columns(by)
        rows = [(kind, name, *counts.of_type(kind).values()) for kind in self.total.types for name, counts in columns]
        return data_frame(rows, ["type", "group", "before", "after", "change", "relabelled"])

    def frame(self, by: Grouping | None = None) -> DataFrame:
        """Both tables as one, for a spreadsheet: the rows of Table 1, then four rows for each type."""
        names, groups = zip(*self.columns(by), strict=True)
        rows = [[name, None, *(counts.statistics[name] for counts in groups)] for name in STATISTICS]
        for kind in self.total.types:
            figures = [counts.of_type(kind) for counts in groups]
            rows += [[name, kind, *(group[name] for group in figures)] for name in figures[0]]
        return data_frame(rows, ["statistic", "type", *names])


def compare(original: Corpus, corrected: Corpus) -> Comparison:
    """Align by overlap the mentions of the sentences that two versions share, in any formats and tag schemes."""
    pairs, unshared, earlier_of = align_releases(original, corrected)
    comparison = Comparison([], {}, unshared, original.layer_kind)
    appended = {earlier_of.get(file): file.appended for file in corrected.files}
    for pair, start in zip(pairs, original.starts, strict=False):
        changes = [
            Change(pair.file, start + place, before, edit, classify(edit))
            for place, before, after in zip(pair.places, pair.first, pair.second, strict=True)
            if before.spans != after.spans
            for edit in Edit.between(before.spans, after.spans).parts()
        ]
        comparison.changes.extend(changes)
        comparison.files[pair.file] = _count(pair, changes, appended.get(pair.file, ()))
    for version, file, sentence in unshared:
        statistics = comparison.files.setdefault(earlier_of.get(file, file), Counts.total(())).statistics
        statistics[f"sentences_only_{version}"] += 1
        statistics[f"mentions_only_{version}"] += len(sentence.spans)
    return comparison


def group_of(file: CorpusFile, by: Grouping) -> str:
    return {"file": file.name, "role": file.role, "genre": file.genre or "no genre"}[by]


def classify(edit: Edit) -> str:
    """Which of `KINDS` an edit is, given that its spans are linked by overlapping."""
    match edit.removed, edit.added:
        case _, ():
            return "deleted"
        case (), _:
            return "added"
        case (old,), (new,) if old.type == new.type:
            return "span_changed"
        case (old,), (new,):
            return "type_changed" if old[:2] == new[:2] else "span_and_type_changed"
        case (_,), _:
            return "split"
        case _, (_,):
            return "merged"
    return "regrouped"


def _count(pair: FilePair, changes: list[Change], appended: Sequence[Sentence]) -> Counts:
    before = Counter(span.type for sentence in pair.first for span in sentence.spans)
    after = Counter(span.type for sentence in (*pair.second, *appended) for span in sentence.spans)
    statistics = Counter(change.kind for change in changes)
    statistics.update(
        tokens=sum(len(sentence.tokens) for sentence in pair.first),
        sentences=len(pair.first),
        mentions_before=before.total(),
        mentions_after=after.total(),
        appended_sentences=len(appended),
        appended_mentions=sum(len(sentence.spans) for sentence in appended),
    )
    for old, new in zip(pair.first, pair.second, strict=True):
        if old.spans != new.spans:
            length = len(old.tokens)
            statistics["changed_sentences"] += 1
            statistics["changed_tokens"] += sum(map(ne, tag_sets(old.spans, length), tag_sets(new.spans, length)))
        if old.malformed:
            statistics["repaired_tags"] += max(len(old.malformed) - len(new.malformed), 0)
    relabelled: Counter[str] = Counter()
    for *_, (removed, added), kind in changes:
        if len(removed) > 1:
            statistics[f"{kind}_from"] += len(removed)
        if len(added) > 1:
            statistics[f"{kind}_into"] += len(added)
        if removed and added:
            relabelled.update(span.type for span in added)
            relabelled.subtract(span.type for span in removed)
    return Counts(statistics, before, after, relabelled)
