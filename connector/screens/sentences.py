"""The screen of a sentence or an adjudication: the spans to edit, the doubted places, and a box for each fix."""

from collections.abc import Iterator

from connector.screens.config import OPTION_KEYS, shown_name
from connector.screens.markup import because, difference, escape, labelled, paragraph, prose
from connector.screens.parts import Body, Box, keyed_box
from connector.screens.token_tags import all_tags, doubted_tags
from ml_backend.results import DOUBT, Mark, to_marks
from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Corpus, Span, Spans, Text
from spanmend.corpus.nesting import inner_first, merged_extents, outer_first
from spanmend.corpus.text.display import direction, neighbour
from spanmend.review.record.records import LISTED, Cue, Item, Task

_CONTEXT_CHARACTERS = 280
_MOST_DOUBTS = 2
_CHOICES = {
    "accept": "accepted",
    "keep": "kept the original",
    "edit": "edited",
    "ambiguous": "found it ambiguous",
    "broken": "found it broken",
    None: "gave no verdict",
}


def sentence_body(corpus: Corpus, task: Task, number: int) -> Body:
    (item,) = task.items
    if task.kind == "adjudication":  # only the disputed words are marked, and not all that were once doubted
        item = item.model_copy(update={"cues": ()})
    text, options = item.text, item.offered[: len(OPTION_KEYS)]
    doubts = _doubts(item) if task.kind == "sentence" else []
    head = [*_disputed_answers(task), *(paragraph(_doubt(text, cue)) for cue in doubts)]
    if direction(text.string) == "rtl":
        head.append(paragraph("", "right-to-left"))
    if advice := " ".join(filter(None, ["No fix is known." * (not options), _advice(item)])):
        head.append(paragraph(advice, "aside"))
    places = [option.fix.extent for option in options if option.fix]
    places += (cue.place for cue in doubts if not _is_everywhere(text, cue))
    if item.layer_kind == "tags":
        head.append(all_tags(item))
        places = []
    data = {
        "text": text.string,
        "before": neighbour(corpus, number, -1)[-_CONTEXT_CHARACTERS:],
        "after": neighbour(corpus, number, 1)[:_CONTEXT_CHARACTERS],
        "spans": _in_editor(item, item.shown),
        "fixes": [_in_editor(item, (option.fix or Edit()).apply(item.shown)) for option in options],
        "doubts": to_marks((place._replace(type=DOUBT) for place in merged_extents(places)), text),
    }
    if task.replaces and (drawn := task.earlier[-1].drawn) is not None:
        data["drawn"] = _in_editor(item, drawn)
    return Body(head, [_option(item, box, option) for box, option in enumerate(options)], data)


def _advice(item: Item) -> str:
    if item.layer_kind == "tags":
        return "To give a word another tag, choose the tag and then double-click the word in the large sentence."
    if item.nests:
        return "Mentions may nest: drawing one does not remove those that it overlaps."
    return "" if item.offered else "Edit the spans, or keep them."


def _option(item: Item, box: int, option: Cue) -> Box:
    change = difference(item.text, option.fix) if option.fix else "Write the same mentions cleanly"
    around = [span for span in item.shown if option.fix and span.holds(option.fix.extent)]
    if around:
        change += f" <small>in {escape(min(around, key=inner_first).type)}</small>"
    return keyed_box(box, change + because(option.reason), OPTION_KEYS[box], ticked=option.ticked)


def _doubts(item: Item) -> list[Cue]:
    """The findings that no option speaks for, one for a place. What a reviewer ticked in a list is always named."""
    explained = [option.fix.extent for option in item.offered if option.fix]
    doubts = []
    for cue in item.cues:
        is_new = not any(map(cue.place.overlaps, explained)) and cue.fix != Edit()
        if is_new or cue.detector == LISTED:
            explained.append(cue.place)
            doubts.append(cue)
    return doubts[:_MOST_DOUBTS]


def _doubt(text: Text, cue: Cue) -> str:
    if _is_everywhere(text, cue):
        return prose(cue.reason)
    return labelled(text, [cue.place], "mark", cue.place) + because(cue.reason)


def _is_everywhere(text: Text, cue: Cue) -> bool:
    return cue.place == Span(0, len(text.offsets), "") or cue.start == cue.end


def _disputed_answers(task: Task) -> Iterator[str]:
    answers = [answer for answer in task.earlier if answer.problem is None]
    if answers:
        yield paragraph("The answers differ: your verdict is final", "heading")
    for answer in answers:
        changes = " &nbsp;·&nbsp; ".join(
            difference(task.items[0].text, part) for part in (answer.edit or Edit()).parts()
        )
        note = f" <i>{prose(f'“{answer.note}”')}</i>" if answer.note else ""
        yield paragraph(f"<b>{escape(answer.reviewer)}</b> {_CHOICES[answer.choice]}{changes and ': '}{changes}{note}")


def _in_editor(item: Item, spans: Spans) -> list[Mark]:
    """An outer mention comes before those inside it, or the editor would draw it within them."""
    shown = doubted_tags(item, spans) if item.layer_kind == "tags" else sorted(spans, key=outer_first)
    return to_marks((span._replace(type=shown_name(span.type)) for span in shown), item.text)
