"""The model that Label Studio asks for predictions."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, NonNegativeInt, ValidationError

from ml_backend.base import LabelStudioMLBase
from ml_backend.fields import Field, read_fields
from ml_backend.results import (
    DOUBT,
    MODEL_VERSION,
    Mark,
    Result,
    read_marks,
    review_prediction,
    to_prediction,
    to_regions,
)
from ml_backend.suggestions import Knowledge, Suggester, as_sentence
from spanmend.corpus.formats.records.offsets.regions import answers_of, regions_on
from spanmend.corpus.model import Span
from spanmend.corpus.nesting import merged_extents

Task = Mapping[str, Any]
Prediction = dict[str, Any]
_Marks = list[tuple[NonNegativeInt, NonNegativeInt, str]]


class _ReviewData(BaseModel):
    """What the backend reads in a task of the review's project."""

    text: str
    key: str = ""
    spans: _Marks | None = None
    fixes: list[_Marks] | None = None
    doubts: _Marks = []
    drawn: _Marks | None = None
    ticked: list[NonNegativeInt] = []
    tokens: list[tuple[NonNegativeInt, NonNegativeInt]] | None = None
    score: float | None = None


class SpanmendModel(LabelStudioMLBase):  # type: ignore[misc]
    """Predictions for one labelling config: spanmend's review screen, or that of any other named-entity project."""

    def __init__(self, label_config: str, knowledge: Knowledge = Knowledge(), **ignored: Any) -> None:
        self._fields = read_fields(label_config)
        super().__init__(label_config=label_config.strip())
        self._suggesters = {field.name: Suggester(knowledge, field.controls) for field in self._fields}
        controls = {(control, field.name) for field in self._fields for control in field.controls.values()}
        self._is_review = controls == {("label", "text"), ("doubt", "text")}
        self.model_version = MODEL_VERSION if self._is_review else knowledge.version

    def predict(
        self, tasks: Sequence[Task], context: Any = None, **ignored: Any
    ) -> list[Prediction | list[Prediction]]:
        """One prediction for each task, or an empty list, which tells Label Studio to store none."""
        if self._is_review:
            return [self._for_review(task) or [] for task in tasks]
        by_field = [self._for_field(field, tasks) for field in self._fields]
        by_task = (list(filter(None, parts)) for parts in zip(*by_field, strict=True))
        return [_joined(parts, self.model_version) if parts else [] for parts in by_task]

    def _for_review(self, task: Task) -> Prediction | None:
        try:
            data = _ReviewData.model_validate(task.get("data"))
        except ValidationError:
            return None
        field = next(field for field in self._fields if field.name == "text")
        spans: Sequence[Mark]
        spans, problem = (
            read_marks(_latest_regions(field, task), data.text) if data.spans is None else (data.spans, None)
        )
        marks = [*spans, *data.doubts, *(data.drawn or ())]
        if problem or any(not start < end <= len(data.text) for start, end, _ in marks):
            return None
        shown, score = data.model_dump() | {"spans": spans}, data.score
        if data.fixes is None:  # no workspace has offered fixes, so the rules' go into the editor, marked
            sentence = as_sentence(data.text, spans, data.tokens)
            if fix := sentence and self._suggesters[field.name].fix(sentence):
                changed = set(map(tuple, spans)) ^ set(map(tuple, fix.marks))
                places = merged_extents(Span(start, end, "") for start, end, _ in changed)
                shown |= {"drawn": fix.marks, "doubts": [(*place.bounds, DOUBT) for place in places]}
                score = fix.confidence if score is None else score
        return review_prediction(shown, score or 0.0)

    def _for_field(self, field: Field, tasks: Sequence[Task]) -> list[Prediction | None]:
        suggester = self._suggesters[field.name]
        predictions: list[Prediction | None] = [None] * len(tasks)
        raw: dict[int, str] = {}
        for place, task in enumerate(tasks):
            if (string := field.text_of(task.get("data"))) is None:
                continue
            if not (regions := _latest_regions(field, task)):
                raw[place] = string
                continue
            marks, problem = read_marks(regions, string)
            sentence = None if problem else as_sentence(string, marks)
            if fix := sentence and suggester.fix(sentence):
                predictions[place] = to_prediction(_regions(field, fix.marks, string), fix.confidence)
            else:  # the project shows only this backend's predictions, so the spans must not vanish from the editor
                predictions[place] = to_prediction(regions, None)
        for place, found in zip(raw, suggester.tag(list(raw.values())) or (), strict=False):
            predictions[place] = to_prediction(_regions(field, found, raw[place]), None)
        return predictions


def _latest_regions(field: Field, task: Task) -> list[Result]:
    """The spans that a task has: those of its latest annotation, or else of another model's latest prediction."""
    predictions = [one for one in answers_of(task, "predictions") if not _is_ours(one)]
    answers = answers_of(task) or predictions
    return regions_on(field.name, answers[-1]["result"]) if answers else []


def _is_ours(prediction: Prediction) -> bool:
    return str(prediction.get("model_version")).partition("-")[0] == MODEL_VERSION


def _regions(field: Field, marks: Sequence[Mark], string: str) -> list[Result]:
    regions = to_regions(marks, string, "", field.name, f"{field.name}-")
    return [
        region | {"from_name": field.controls[kind]}
        for region, (_, _, kind) in zip(regions, marks, strict=True)
        if kind in field.controls
    ]


def _joined(parts: Sequence[Prediction], version: str) -> Prediction:
    scores = [part["score"] for part in parts if part["score"] is not None]
    regions = [region for part in parts for region in part["result"]]
    return to_prediction(regions, min(scores, default=None), version)
