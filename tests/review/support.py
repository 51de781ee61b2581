"""Tasks and verdicts made directly, with no server."""

from datetime import UTC, datetime

from spanmend.corpus.edits import Edit
from spanmend.review import withdrawing
from spanmend.review.options import ReviewOptions
from spanmend.review.record.records import Item, Retraction, Task, Verdict
from spanmend.review.resolve.answers import checklist_answer, sentence_answer
from spanmend.review.session import Review
from tests.support import bracketed, sentence, write_conll


def start(folder, *lines, **options):
    corpus = write_conll(folder / "corpus.conll", *lines)
    return Review.open(folder / "work", [corpus], options=ReviewOptions(**options))


def item(review, number, fixed=None):
    fix = None if fixed is None else Edit.between(review.resolution.spans(number), sentence(fixed).spans)
    return review.item(number, fix)


def ask(review, number, fixed=None, needed=1):
    return review.add_tasks([Task(kind="sentence", items=(item(review, number, fixed),), needed=needed)])[0]


def ask_group(review, *fixes, needed=1):
    items = tuple(item(review, number, fixed) for number, fixed in fixes)
    return review.add_tasks([Task(kind="group", items=items, needed=needed)])[0]


def answer(review, task, choice, drawn=None, *, ticked=None, by="first"):
    """`drawn` is the sentence as the reviewer left it, in brackets."""
    if task.kind in ("sentence", "adjudication"):
        spans = task.items[0].shown if drawn is None else sentence(drawn).spans
        meaning = sentence_answer(
            task.items[0], choice, spans, lambda new: review.objection(review.locate(task)[0], new)
        )
    else:
        everything = range(len(task.items) if task.kind == "group" else task.kind == "range")
        meaning = checklist_answer(task, choice, set(everything if ticked is None else ticked), range(len(task.items)))
    verdict = Verdict(
        id=f"verdict {len(review.log.entries)}",
        origin=(origin := f"{task.key}/{by}"),
        replaces=next((earlier.id for earlier in review.standing.present if earlier.origin == origin), None),
        task=task.key,
        reviewer=by,
        time=datetime.now(UTC),
        seconds=2,
        choice=choice,
        edits=meaning.edits,
        problem=meaning.problem,
    )
    review.record([verdict])
    return verdict


def withdraw(review, *, undo=False, **selection):
    return (withdrawing.put_back if undo else withdrawing.withdraw)(review, withdrawing.Selection(**selection))


def append(review, *lines, by="first"):
    """Have another project's annotator add these sentences."""
    for new in map(sentence, lines):
        item = Item.for_addition(review.original.files[-1].name, new)
        (task,) = review.add_tasks([Task(kind="addition", items=(item,), source="project 1", blind=True)])
        given = {"id": task.key, "origin": task.key, "task": task.key, "edits": {0: Edit(added=new.spans)}}
        review.record([Verdict(**given, reviewer=by, time=datetime.now(UTC), choice="edit")])


def retract(review, verdict):
    review.record([Retraction(verdicts=(verdict.id,), time=datetime.now(UTC))])


def now_reads(review, number):
    return bracketed(review.original.sentences[number].tokens, review.resolution.spans(number))
