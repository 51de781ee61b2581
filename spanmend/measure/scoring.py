"""Rating any model's predictions: span F1, and token error rates on the HardEval subsets."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from spanmend.corpus.model import Corpus, CorpusFile, Sentence, Spans
from spanmend.corpus.reading import read_again
from spanmend.frames import data_frame
from spanmend.measure.pairing import match_files, pair_sentences
from spanmend.measure.table import Table

if TYPE_CHECKING:
    from pandas import DataFrame


Mode = Literal["conlleval", "strict"]
"""What becomes of a mention with a malformed tag, such as I-PER after O in BIO: it is repaired, or it is dropped."""


class Matches(NamedTuple):
    """Counts of mentions; a prediction is correct if both its span and its type are. Rates run from 0 to 100."""

    gold: int
    predicted: int
    correct: int

    def to_dict(self) -> dict[str, float]:
        return {
            "precision": _percent(self.correct, self.predicted),
            "recall": _percent(self.correct, self.gold),
            "f1": self.f1,
            **self._asdict(),
        }

    @property
    def f1(self) -> float:
        return _percent(2 * self.correct, self.gold + self.predicted)


class TokenErrors(NamedTuple):
    tokens: int
    errors: int

    @property
    def rate(self) -> float | None:
        return _percent(self.errors, self.tokens) if self.tokens else None


@dataclass(frozen=True)
class Score:
    mode: Mode
    overall: Matches
    types: dict[str, Matches] = field(repr=False)
    hardeval: dict[str, TokenErrors] = field(repr=False)
    malformed: int
    """How many malformed tags the two sides hold. With none, both modes give the same result."""
    accuracy: float | None = None
    """Where each token has a tag: the share of the gold tags that were predicted, from 0 to 100."""

    def to_dict(self) -> dict[str, Any]:
        return {
            **({} if self.accuracy is None else {"accuracy": self.accuracy}),
            **self.overall.to_dict(),
            "mode": self.mode,
            "malformed": self.malformed,
            "types": {kind: matches.to_dict() for kind, matches in self.types.items()},
            "hardeval": {
                name: {**errors._asdict(), "error_rate": errors.rate} for name, errors in self.hardeval.items()
            },
        }

    def frame(self) -> DataFrame:
        """A row for all mentions, one for each type, and one for each HardEval subset."""
        figures = self.to_dict()
        rows = [{"scope": "all", "name": "all", **self.overall.to_dict()}]
        if self.accuracy is not None:
            rows[0]["accuracy"] = self.accuracy
        for scope, key in (("type", "types"), ("hardeval", "hardeval")):
            rows += [{"scope": scope, "name": name, **row} for name, row in figures[key].items()]
        columns = list(dict.fromkeys(column for row in rows for column in row))
        table = data_frame(([row.get(column) for column in columns] for row in rows), columns)
        return table.astype(dict.fromkeys((*Matches._fields, *TokenErrors._fields), "Int64"))

    def tables(self) -> list[Table]:
        spans = [
            [name, *(f"{rate:.2f}" for rate in list(matches.to_dict().values())[:3]), *(f"{n:,}" for n in matches)]
            for name, matches in (("All types", self.overall), *self.types.items())
        ]
        subsets = [
            [name, f"{errors.tokens:,}", f"{errors.errors:,}", "" if errors.rate is None else f"{errors.rate:.2f}%"]
            for name, errors in self.hardeval.items()
        ]
        fate = "repaired, as conlleval does" if self.mode == "conlleval" else "dropped"
        note = f"Mode: {self.mode}. Mentions with a malformed tag are {fate}. Malformed tags: {self.malformed:,}."
        header = ["Precision", "Recall", "F1", "Gold", "Predicted", "Correct"]
        if self.accuracy is not None:
            title = f"Accuracy: {self.accuracy:.2f}% of {self.overall.gold:,} tags"
            return [Table(title, ["Tag", *header], spans[1:])]
        return [
            Table("Mentions", ["Type", *header], spans, note),
            Table("Tokens, by HardEval subset", ["Subset", "Tokens", "Errors", "Error rate"], subsets),
        ]


def score(gold: Corpus, predicted: Corpus, *, train: Corpus | None = None, mode: Mode = "conlleval") -> Score:
    """Score predictions over the same tokens.

    HardEval compares the gold labels with `train`, or else each tenth of them with the other nine.
    """
    pairs = [pair_sentences(file, _in_scheme_of(file, other)) for file, other in match_files(gold, predicted)]
    truth, guesses = [s for pair in pairs for s in pair.first], [s for pair in pairs for s in pair.second]
    malformed = sum(len(sentence.malformed_tags) for sentence in (*truth, *guesses))
    if mode == "strict":
        truth, guesses = list(map(_without_malformed, truth)), list(map(_without_malformed, guesses))
    counts = (
        Counter(span.type for sentence in truth for span in sentence.spans),
        Counter(span.type for sentence in guesses for span in sentence.spans),
        Counter(span.type for one, other in zip(truth, guesses, strict=True) for span in {*one.spans} & {*other.spans}),
    )
    types = {kind: Matches(*(count[kind] for count in counts)) for kind in sorted({*counts[0], *counts[1]})}
    overall = Matches(*(count.total() for count in counts))
    accuracy = _percent(overall.correct, overall.gold) if gold.layer_kind == "tags" else None
    return Score(mode, overall, types, _token_errors(truth, guesses, train), malformed, accuracy)


def _in_scheme_of(gold: CorpusFile, predicted: CorpusFile) -> CorpusFile:
    """Predictions that open their mentions with I- look like IOB1 or IO; beside BIO gold, they are broken BIO."""
    layout = predicted.layout
    if layout.options.scheme:
        return predicted
    if gold.layout.describe().get("scheme") != "BIO" or layout.describe().get("scheme") not in ("IOB1", "IO"):
        return predicted
    return read_again(predicted, replace(layout.options, scheme="BIO"))


def _without_malformed(sentence: Sentence) -> Sentence:
    bad = [tag.token for tag in sentence.malformed_tags]
    spans = (span for span in sentence.spans if not any(span.start <= token < span.end for token in bad))
    return sentence._replace(spans=tuple(spans)) if bad else sentence


def _token_errors(
    truth: Sequence[Sentence], guesses: Sequence[Sentence], train: Corpus | None
) -> dict[str, TokenErrors]:
    from spanmend.detect.detectors.hardeval import subsets

    wrong: list[int] = []
    start = 0
    for one, other in zip(truth, guesses, strict=True):
        if one.spans != other.spans:
            wrong += {start + token for token, *_ in _token_labels(one.spans) ^ _token_labels(other.spans)}
        start += len(one.tokens)
    members = subsets(truth, train.sentences if train else None)
    errors = {name: TokenErrors(int(inside.sum()), int(inside[wrong].sum())) for name, inside in members.items()}
    return {**errors, "all": TokenErrors(start, len(wrong))}


def _token_labels(spans: Spans) -> set[tuple[int, str, bool, bool]]:
    """HardEval compares BILOU tags: a token's type, and whether it opens and whether it closes its mention."""
    return {
        (token, kind, token == start, token == end - 1) for start, end, kind in spans for token in range(start, end)
    }


def _percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 0.0
