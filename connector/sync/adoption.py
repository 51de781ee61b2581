"""Records for answered tasks that have our shape but not our keys: imported by hand, or from a lost workspace."""

from collections import defaultdict
from collections.abc import Sequence

from connector.studio.remote import RemoteTask
from connector.sync.verdicts import own_spans
from ml_backend.results import to_regions
from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Spans
from spanmend.corpus.text import display
from spanmend.review.record.records import Item, Task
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
    item = review.item(number)

    def marked(key: str) -> Spans:
        spans, _, problem = own_spans(
            review, list(to_regions(remote.data[key], item.text.string, "x", "x", "")), "x", item.text
        )
        if problem:
            raise ValueError(problem)
        return spans

    try:
        answer = next(annotation for annotation in remote.annotations if not annotation.was_cancelled)
        shown = marked("spans")
        if "fix" in remote.data:
            fixed = None if remote.data["fix"] is None else marked("fix")
        else:  # its fix came from the backend, so only the answer knows what was shown
            fixed = own_spans(review, answer.result, "fix", item.text)[0] or None
    except (StopIteration, KeyError, TypeError, ValueError):
        return None
    if shown not in (item.shown, item.original):
        return None
    return item.model_copy(update={"shown": shown, "fix": None if fixed is None else Edit.between(shown, fixed)})
