"""Tasks and verdicts made directly, with no server."""

from datetime import UTC, datetime

from spanmend.corpus.edits import Edit
from spanmend.review import withdrawing
from spanmend.review.options import ReviewOptions
from spanmend.review.record.records import Cue, Item, Retraction, Task, Verdict
from spanmend.review.resolve.answers import Answer, checklist_answer, sentence_answer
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


def offer(review, number, *, ticked=(), unticked=()):
    """Ask about a sentence, with an option for each of these bracketed results."""
    shown = review.resolution.spans(number)
    options = [
        Cue.offering(Edit.between(shown, sentence(fixed).spans), ticked=fixed in ticked)
        for fixed in (*ticked, *unticked)
    ]
    return review.add_tasks([Task(kind="sentence", items=(review.item_with_options(number, options, ()),))])[0]


def answer(review, task, choice, drawn=None, *, ticked=None, by="first"):
    """`drawn` is the sentence as the reviewer left it, in brackets or as spans. Boxes stay as they came."""
    origin = f"{task.key}/{by}"
    updated = next((earlier.id for earlier in review.standing.present if earlier.origin == origin), None)
    overrules = bool(updated or task.replaces)
    if task.kind in ("sentence", "adjudication"):
        (shown,), (number,) = task.items, review.locate(task)
        spans = sentence(drawn).spans if isinstance(drawn, str) else shown.shown if drawn is None else drawn
        ticked = [box for box, option in enumerate(shown.offered) if option.ticked] if ticked is None else ticked
        given = Answer(choice, ticked, spans, overrules)
        meaning = sentence_answer(shown, given, lambda new: review.objection(number, new))
    else:
        boxes = range(1 if task.kind == "range" else task.sampled + 1 if task.sampled else len(task.items))
        spans, ticked = None, (() if task.kind == "list" else boxes) if ticked is None else ticked
        meaning = checklist_answer(task, Answer(choice, ticked, (), overrules), boxes)
    verdict = Verdict(
        id=f"verdict {len(review.log.entries)}",
        origin=origin,
        replaces=updated,
        task=task.key,
        reviewer=by,
        time=datetime.now(UTC),
        seconds=2,
        choice=choice,
        edits=meaning.edits,
        drawn=spans,
        ticked=tuple(ticked),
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
