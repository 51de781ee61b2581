"""A stored task as Label Studio imports it."""

from typing import Any

from connector.screens.checklists import checklist_body
from connector.screens.markup import escape, paragraph, prose
from connector.screens.parts import source_link
from connector.screens.sentences import sentence_body
from connector.studio.remote import Annotation
from ml_backend.results import review_prediction
from spanmend.corpus.model import Corpus
from spanmend.corpus.text.display import location
from spanmend.review.record.records import WHOLE_SENTENCE_KINDS, Task
from spanmend.review.session import Review

_BARRIER = "answered"


def screen(review: Review, task: Task, progress: str = "") -> dict[str, Any]:
    """`progress` says how far the review is."""
    corpus, numbers = review.original, review.locate(task)
    if task.kind in WHOLE_SENTENCE_KINDS:
        assert numbers[0] is not None
        body, origin = sentence_body(corpus, task, numbers[0]), _origin(corpus, task, numbers[0])
    else:
        body, origin = checklist_body(corpus, task, numbers), []
    head = [paragraph(" · ".join([escape(progress), *origin]), "aside")]
    ticked = [box.number for box in body.boxes if box.ticked]
    if task.replaces:
        earlier = task.earlier[-1]
        as_left = f", as <b>{escape(earlier.reviewer)}</b> left it" * (earlier.ticked is not None)
        head.append(paragraph(f"Asked again{as_left}. {prose(earlier.problem or '')}", "problem"))
        if earlier.ticked is not None:
            ticked = [box.number for box in body.boxes if box.number in earlier.ticked]
    data = {
        "kind": task.kind,
        "text": "",
        "before": "",
        "after": "",
        **body.data,
        "key": task.key,
        "score": task.score,
        "why_html": "".join(head + body.head),
        "options": [box.as_choice() for box in body.boxes],
        "ticked": ticked,
    }
    return {"data": data, "predictions": [review_prediction(data, task.score)]}


def barrier() -> list[dict[str, Any]]:
    """The result of a skip that we add in someone's name, so that the stream does not show them a task."""
    note = {"text": ["Skipped by spanmend: this reviewer's answer is saved already, or the task is for a colleague."]}
    return [{"id": _BARRIER, "from_name": "note", "to_name": "text", "type": "textarea", "value": note}]


def is_barrier(annotation: Annotation) -> bool:
    regions = (region for region in annotation.result or () if isinstance(region, dict))
    return annotation.was_cancelled and any(region.get("id") == _BARRIER for region in regions)


def _origin(corpus: Corpus, task: Task, number: int) -> list[str]:
    sentence = corpus.sentences[number]
    link = source_link(corpus, number, f"task {sentence.record}")
    place = f"From {link}" if link else escape(location(task.items[0].anchor.file, sentence.line, sentence.record))
    return [f"<bdi>{place}</bdi>", *["drawn at random, to estimate how many errors remain"] * bool(task.population)]
