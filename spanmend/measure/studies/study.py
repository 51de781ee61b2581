"""The result of an impact study, as it is printed, saved and read back."""

from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, Field

from spanmend.corpus.model import LayerKind
from spanmend.frames import data_frame

if TYPE_CHECKING:
    from pandas import DataFrame

Scope = Literal["all", "kind", "type", "genre", "file"]
ORIGINAL, CORRECTED = 0, 1
EFFECTS = {
    "training": ((ORIGINAL, CORRECTED), (CORRECTED, CORRECTED)),
    "training_on_original_test": ((ORIGINAL, ORIGINAL), (CORRECTED, ORIGINAL)),
    "test": ((ORIGINAL, ORIGINAL), (ORIGINAL, CORRECTED)),
    "both": ((ORIGINAL, ORIGINAL), (CORRECTED, CORRECTED)),
}
"""What each effect compares: the (training data, test data) before, and after. `test` and `training` sum to `both`."""
FEWEST_MENTIONS = 30


class Result(BaseModel, frozen=True):
    """One effect on one model's F1, over some of the test data. Scores run from 0 to 100, and are means over seeds."""

    model: str
    effect: str
    scope: Scope
    name: str
    """The type, genre or file; for a kind, `names` or `values`."""
    kind: str | None
    """For a type, whether it is one of the `names` or one of the `values`."""
    mentions: int
    """In the test set that has fewer of them."""
    rare: bool
    before: float
    after: float
    delta: float
    low: float
    high: float
    """The 95% paired bootstrap interval of the delta."""
    error_reduction: float | None
    deltas: list[float]
    """The delta for each seed."""


class Study(BaseModel, frozen=True):
    version: Literal[1] = 1
    preset: str
    seeds: int
    trainers: dict[str, str]
    """How each trainer was set up."""
    libraries: dict[str, str]
    split: str
    sentences: dict[str, int]
    """How many are in train, dev and test."""
    unshared_sentences: int = 0
    """How many were left out, since only one version has them."""
    layer_kind: LayerKind = "flat"
    results: list[Result] = Field(repr=False)

    def frame(self) -> DataFrame:
        """A row for each result."""
        columns = [name for name in Result.model_fields if name != "deltas"]
        return data_frame(([getattr(result, name) for name in columns] for result in self.results), columns)


def error_reduction(before: float, after: float) -> float | None:
    """The share of the distance to a perfect F1 that was gained, in percent; None if there was none to gain."""
    return 100 * (after - before) / (100 - before) if before < 100 else None
