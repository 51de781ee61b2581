"""A plan's changes as verdicts in the workspace, so that they are applied, counted and withdrawn like any others."""

from datetime import UTC, datetime

from connector.foreign.plan import Plan
from spanmend.corpus.edits import Edit
from spanmend.corpus.text import printable
from spanmend.review.records import Entry, Retraction, Task, Verdict
from spanmend.review.session import Review


def record_plan(review: Review, plan: Plan) -> None:
    """The plan must have been made against `review.original`. Recording it again changes nothing."""
    now, source = datetime.now(UTC), f"project {plan.project}"
    tasks = {review.locate(task)[0]: task for task in review.tasks.values() if task.source == source}
    new = [number for number in plan.changes if number not in tasks]
    # The annotators saw none of our corrections, so where theirs differ the result is a conflict.
    items = [review.item(n).model_copy(update={"shown": review.original.sentences[n].spans}) for n in new]
    tasks |= zip(
        new, review.add_tasks(Task(kind="sentence", items=(item,), source=source) for item in items), strict=True
    )
    logged = {verdict.task: verdict for verdict in review.standing.verdicts.values() if verdict.task_copy == source}
    entries: list[Entry] = []
    for number, answers in plan.changes.items():
        task = tasks[number]
        edits = {0: Edit.between(task.items[0].shown, answers[0].spans)}
        if task.key not in logged or logged[task.key].edits != edits:
            reviewer = printable(answers[0].annotator)
            entries.append(
                Verdict(
                    origin=task.key,
                    task=task.key,
                    task_copy=source,
                    reviewer=reviewer,
                    time=now,
                    choice="edit",
                    edits=edits,
                )
            )
    taken_back = (tasks[number].key for number in (*plan.confirmed, *plan.disagreements) if number in tasks)
    review.record([*entries, *(Retraction(origin=key, time=now) for key in taken_back if key in logged)])
