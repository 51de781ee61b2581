"""A stored task as Label Studio imports it."""

from collections.abc import Iterator, Sequence
from typing import Any

from connector.project.address import ProjectAddress
from connector.screens.config import shown_name
from connector.screens.markup import concordance_line, difference, escape, labelled, paragraph, row, words
from connector.studio.remote import Annotation
from ml_backend.results import Mark, review_prediction, to_marks
from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Corpus, Span, Spans, Text
from spanmend.corpus.text import display, location
from spanmend.detect.disagreements import DISAGREES
from spanmend.detect.edges import EDGES
from spanmend.review.record.records import WHOLE_SENTENCE_KINDS, Cue, Item, Task

_CONTEXT_CHARACTERS = 280
_MOST_DOUBTS, _MOST_DISPUTES = 2, 3
_BARRIER = "answered"
_CHOICES = {
    "accept": "accepted the fix",
    "keep": "kept the original",
    "edit": "edited",
    "ambiguous": "found it ambiguous",
    "broken": "found it broken",
    None: "gave no verdict",
}


def screen(corpus: Corpus, task: Task, numbers: Sequence[int | None], footer: str = "") -> dict[str, Any]:
    """`numbers` are the sentences of the task's items. A stale item is left out. `footer` is HTML."""
    shown = {position: item for position, item in enumerate(task.items) if numbers[position] is not None}
    if task.kind in WHOLE_SENTENCE_KINDS:
        assert numbers[0] is not None
        data = _sentence_data(corpus, task, numbers[0], footer)
        return {"data": data, "predictions": [review_prediction(data, task.score)]}
    links = {position: _source_link(corpus, numbers[position], f"#{item.record}") for position, item in shown.items()}
    if task.kind == "group":
        title, intro = task.title, [paragraph("Untick the exceptions. The doubtful ones come first.")]
        options = [
            _option(position, _occurrence(item, links[position]), ticked=True) for position, item in shown.items()
        ]
    elif task.kind == "list":
        title, intro = "Mentions out of context", [paragraph("Tick those that look wrong. They come back in context.")]
        options = [
            _option(position, _listed_pair(item, links[position]), ticked=False) for position, item in shown.items()
        ]
    else:
        title, intro = task.title, list(_range_samples(list(shown.values()), list(links.values())))
        options = [_option(0, f"Move the labels in all {len(shown):,} sentences", ticked=True)]
    why = [f"<h3>{escape(title)}</h3>", *intro, *_earlier_answers(task)]
    return {"data": {"title": title, "key": task.key, "why_html": "".join(why), "options": options}}


def barrier(task: Task) -> list[dict[str, Any]]:
    """The result of a skip that we add in someone's name, so that the stream does not ask them a second time."""
    target = "text" if task.kind in WHOLE_SENTENCE_KINDS else "why"
    note = {"text": ["Skipped by spanmend: this reviewer's answer is saved already."]}
    return [{"id": _BARRIER, "from_name": "note", "to_name": target, "type": "textarea", "value": note}]


def is_barrier(annotation: Annotation) -> bool:
    regions = (region for region in annotation.result or () if isinstance(region, dict))
    return annotation.was_cancelled and any(region.get("id") == _BARRIER for region in regions)


def _sentence_data(corpus: Corpus, task: Task, number: int, footer: str) -> dict[str, Any]:
    (item,) = task.items
    text, sentence = item.text, corpus.sentences[number]
    place = escape(location(item.anchor.file, sentence.line, sentence.record))
    if link := _source_link(corpus, number, f"task {sentence.record}"):
        place = f"From {link}"
    drawn = " · drawn at random, to estimate how many errors remain" if task.population else ""
    suggestion = _suggestion(item) if task.kind == "sentence" else _leading_answer(item)
    why = [paragraph(place + drawn + footer, "aside"), *_earlier_answers(task), *suggestion]
    return {
        "text": text.string,
        "key": task.key,
        "score": task.score,
        "before": _neighbour(corpus, number, -1)[-_CONTEXT_CHARACTERS:],
        "after": _neighbour(corpus, number, 1)[:_CONTEXT_CHARACTERS],
        "why_html": "".join(why),
        "fix_text": "" if item.fix is None else text.string,
        "spans": _marks(item.shown, text),
        "fix": None if item.fix is None else _marks(item.fix.apply(item.shown), text),
    }


def _source_link(corpus: Corpus, number: int | None, words: str) -> str:
    """Where the corpus is a project: a link to the task that a sentence is from."""
    if number is None or not (address := corpus.locate(number)[0].address):
        return ""
    link = ProjectAddress.parse(address).of_task(corpus.sentences[number].record)
    return f'<a href="{escape(link)}" target="_blank" rel="noopener">{escape(words)}</a>'


def _marks(spans: Spans, text: Text) -> list[Mark]:
    return to_marks((span._replace(type=shown_name(span.type)) for span in spans), text)


def _neighbour(corpus: Corpus, number: int, step: int) -> str:
    file, place = corpus.locate(number)
    if (
        0 <= place + step < len(file.sentences)
        and file.sentences[place + step].document == file.sentences[place].document
    ):
        return display(file.sentences[place + step]).string
    return ""


def _suggestion(item: Item) -> Iterator[str]:
    """A line for each suspicious place: the change that the fix makes there, if any, and the best reason."""
    changes = item.fix.parts() if item.fix else []
    explained = [change.extent for change in changes]
    doubts: list[str] = []
    trims = [cue for cue in item.cues if cue.detector == EDGES and cue.fix == Edit()]
    disputes = _disputes(item)
    for cue in item.cues:
        if cue in trims or cue.detector == DISAGREES or any(cue.place.overlaps(other.place) for other in disputes):
            continue
        if not any(map(cue.place.overlaps, explained)) and len(doubts) < _MOST_DOUBTS:
            explained.append(cue.place)
            everywhere = cue.end - cue.start == len(item.text.offsets)
            quoted = f"<mark>{words(item.text, cue.start, cue.end)}</mark>{_because(cue)}"
            doubts.append(paragraph(escape(cue.reason) if everywhere else quoted))
    if disputes:
        yield paragraph("The annotators differ", "heading")
        yield from (
            paragraph(escape(cue.reason)) for cue in sorted(disputes[:_MOST_DISPUTES], key=lambda cue: cue.start)
        )
        if (more := len(disputes) - _MOST_DISPUTES) > 0:
            yield paragraph(f"And in {more} more {'place' if more == 1 else 'places'}.", "aside")
    if item.fix is None:
        yield from (paragraph("No suggestion: edit the spans, or keep them", "heading"), *doubts)
        return
    if doubts:
        yield from (paragraph("Also suspicious" if changes else "Suspicious", "heading"), *doubts)
    yield paragraph("Suggested fix", "heading")
    for change in changes:
        causes = (cue for cue in item.cues if cue.place.overlaps(change.extent))
        cause = min(causes, key=lambda cue: not cue.is_borne_out_by(change), default=None)
        yield paragraph(
            difference(item.text, change) + (_because(cause) if cause and cause.detector != DISAGREES else "")
        )
    yield from (paragraph(escape(cue.reason)) for cue in trims)
    if not changes and not trims:
        yield paragraph("Write the same spans with well-formed tags.")


def _disputes(item: Item) -> list[Cue]:
    """One for each place where annotators differ, since its reason gives every version. Those in the fix come first."""
    by_place: dict[Span, Cue] = {}
    for cue in item.cues:
        if cue.detector == DISAGREES:
            by_place.setdefault(cue.place, cue)
    return list(by_place.values())


def _because(cue: Cue) -> str:
    return f'<span class="because">{escape(cue.reason)}</span>'


def _leading_answer(item: Item) -> Iterator[str]:
    if item.fix is not None:
        yield paragraph(f"Accepting makes this change: {_changes(item, item.fix) or 'well-formed tags'}")


def _earlier_answers(task: Task) -> Iterator[str]:
    headings_shown = set()
    for answer in task.earlier:
        heading = "The answers differ: your verdict is final" if answer.problem is None else "Asked again"
        if heading not in headings_shown:
            headings_shown.add(heading)
            yield paragraph(heading, "heading")
        said = f"<b>{escape(answer.reviewer)}</b> {_CHOICES[answer.choice]}"
        changes = "" if answer.edit is None else _changes(task.items[0], answer.edit)
        yield paragraph(
            said + (f": {changes}" if changes else ".") + (f" <i>“{escape(answer.note)}”</i>" if answer.note else "")
        )
        if answer.problem:
            yield paragraph(escape(answer.problem))


def _changes(item: Item, edit: Edit) -> str:
    return " &nbsp;·&nbsp; ".join(difference(item.text, change) for change in edit.parts())


def _option(position: int, content: str, *, ticked: bool) -> dict[str, Any]:
    # The text goes into `html`: in `value`, Label Studio would read "$5" as a reference to the task's data.
    # Left alone, it would also bind a letter to each row, and a stray key would untick one that is out of sight.
    return {"value": str(position), "html": content, "selected": ticked, "hotkey": "ctrl+alt+shift+f12"}


def _occurrence(item: Item, link: str) -> str:
    """The mention as it will be, with the words that it loses struck out in red."""
    text, fix = item.text, item.fix or Edit()
    place, pieces = fix.extent, []
    for token in range(place.start, place.end):
        gap = text.string[text.offsets[token - 1][1] : text.offsets[token][0]] if token > place.start else ""
        word = words(text, token, token + 1)
        if not any(span.start <= token < span.end for span in fix.added):
            word = f"<del>{word}</del>" if any(span.start <= token < span.end for span in fix.removed) else word
        opening = "<ins>" * any(span.start == token for span in fix.added)
        pieces.append(escape(gap) + opening + word + "</ins>" * any(span.end == token + 1 for span in fix.added))
    before, after = (" + ".join(span.type for span in spans) or "none" for spans in fix)
    remark = escape(after if before == after else f"{before} → {after}")
    return concordance_line(
        text, place, "".join(pieces), f"{remark} {link}".rstrip(), f"{item.location}: {text.string}"
    )


def _listed_pair(item: Item, link: str) -> str:
    (cue,) = item.cues
    kind = next(span.type for span in item.original if span.start == cue.start)
    marks = [Span(cue.start + position, cue.start + position + 1, "") for position in sorted(item.marked)]
    mention = labelled(item.text, marks, "mark", Span(cue.start, cue.end, ""))
    return row(f"<b>{escape(kind)}</b>", mention + _because(cue), f"{item.count:,}× {link}".rstrip())


def _range_samples(shown: Sequence[Item], links: Sequence[str]) -> Iterator[str]:
    samples = {len(shown) // 2: "Middle", len(shown) - 1: "End", 0: "Start"}
    for position in sorted(samples):
        item, text = shown[position], shown[position].text
        yield paragraph(f"{samples[position]}: {links[position] or escape(item.location)}", "heading")
        yield paragraph(f"<small>NOW</small> {labelled(text, item.shown, 'del')}")
        yield paragraph(f"<small>FIXED</small> {labelled(text, (item.fix or Edit()).apply(item.shown), 'ins')}")
