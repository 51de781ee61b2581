"""Records for answered tasks that have our shape but not our keys: imported by hand, or from a lost workspace."""

from collections import defaultdict
from collections.abc import Sequence

from connector.studio.remote import RemoteTask
from connector.sync.verdicts import own_spans
from ml_backend.results import Mark, to_regions
from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Spans
from spanmend.corpus.nesting import first_overlap
from spanmend.corpus.text.display import display
from spanmend.review.record.records import WHOLE_SENTENCE_KINDS, Cue, Item, Task
from spanmend.review.resolve.answers import drawn_over
from spanmend.review.session import Review


def adopt(review: Review, remotes: Sequence[RemoteTask]) -> tuple[dict[str, Task], list[Task]]:
    """By identity, a task for each of these that shows exactly one of our sentences, as it was or as it stands.

    And the tasks among them that are new, and not stored yet.
    """
    if not remotes:
        return {}, []
    adopted = {task.source: task for task in review.tasks.values() if task.source}
    by_text = defaultdict(list)
    for number, sentence in enumerate(review.original.sentences):
        by_text[display(sentence).string].append(number)
    drafts = []
    for remote in remotes:
        numbers = by_text.get(str(remote.data.get("text")), [])
        if remote.identity not in adopted and len(numbers) == 1 and (item := _as_shown(review, remote, numbers[0])):
            drafts.append(Task(kind="sentence", items=(item,), source=remote.identity))
    new = review.draft(drafts)
    return adopted | {task.source: task for task in new if task.source}, new


def _as_shown(review: Review, remote: RemoteTask, number: int) -> Item | None:
    item, data = review.item(number), remote.data

    def as_spans(marks: list[Mark]) -> Spans:
        spans, _, problem = own_spans(review, list(to_regions(marks, item.text.string, "x", "x", "")), "x", item.text)
        if problem or (first_overlap(spans) and not item.nests):
            raise ValueError(problem)
        return drawn_over(item, spans) if item.layer_kind == "tags" else spans

    try:
        answer = next(annotation for annotation in remote.annotations if not annotation.was_cancelled)
        shown = as_spans(data["spans"])
        options = tuple(
            Cue.offering(Edit.between(shown, as_spans(marks)), ticked=box in data["ticked"])
            for box, marks in enumerate(data.get("fixes", ()))
        )
        # Format 1 showed one whole fix. Where that came from the backend, only the answer has it.
        whole = as_spans(data["fix"]) if data.get("fix") is not None else None
        whole = whole if "fix" in data else own_spans(review, answer.result, "fix", item.text)[0] or None
    except StopIteration, KeyError, TypeError, ValueError:
        return None
    if shown not in (item.shown, item.original) or data.get("kind", "sentence") not in WHOLE_SENTENCE_KINDS:
        return None
    fix = None if whole is None else Edit.between(shown, whole)
    return item.model_copy(update={"shown": shown, "fix": fix, "options": options})
