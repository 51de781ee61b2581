"""The screens that judge many places at once: groups, lists and ranges."""

from collections.abc import Iterator, Sequence

from connector.screens.config import OPTION_KEYS
from connector.screens.markup import because, concordance_line, escape, labelled, paragraph, prose, row, words
from connector.screens.parts import Body, Box, keyed_box, source_link
from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Corpus, Span
from spanmend.review.record.records import Item, Task


def checklist_body(corpus: Corpus, task: Task, numbers: Sequence[int | None]) -> Body:
    """`numbers` are the sentences of the task's items. A stale item is left out."""
    links = {
        position: source_link(corpus, number, f"#{task.items[position].record}")
        for position, number in enumerate(numbers[: task.sampled])
        if number is not None
    }
    rows = [(position, task.items[position], link) for position, link in links.items()]
    title = task.title
    if task.kind == "list":
        title = title or "Mentions out of context"
        intro = [paragraph("Tick those that look wrong. They come next, in context.")]
        boxes = [Box(position, _listed_pair(item, link), ticked=False) for position, item, link in rows]
    elif task.kind == "range":
        intro = list(_range_samples([item for _, item, _ in rows], list(links.values())))
        boxes = [keyed_box(0, f"Move the labels in all {len(rows):,} sentences", OPTION_KEYS[0], ticked=True)]
    else:
        if task.items[0].layer_kind == "tags":
            title += f", {sum(number is not None for number in numbers):,} places"
        intro = [paragraph("Untick the exceptions. The doubtful ones come first.")]
        boxes = [Box(position, _occurrence(item, link), ticked=True) for position, item, link in rows]
    if task.sampled:
        rest = sum(number is not None for number in numbers[task.sampled :])
        offer = f"<b>Accept the rest of this rule: this sample, and {rest:,} more places unseen</b>"
        boxes.insert(0, keyed_box(task.sampled, offer, OPTION_KEYS[0], ticked=True))
        intro = [paragraph("It has had no exception so far. If you untick anything, the rest comes in groups.")]
    return Body(
        [f'<h3 class="checklist">{prose(title)}</h3>', *intro], boxes, {"text": title, "spans": [], "fixes": []}
    )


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
    marks = [Span(cue.start + position, cue.start + position + 1, "") for position in sorted(item.marked)]
    mention = labelled(item.text, marks, "mark", cue.place)
    return row(f"<b>{escape(item.listed.type)}</b>", mention, because(cue.reason), f"{item.count:,}× {link}".rstrip())


def _range_samples(shown: Sequence[Item], links: Sequence[str]) -> Iterator[str]:
    samples = {len(shown) // 2: "Middle", len(shown) - 1: "End", 0: "Start"}
    for position in sorted(samples):
        item, text = shown[position], shown[position].text
        yield paragraph(f"{samples[position]}: {links[position] or escape(item.location)}", "heading")
        yield paragraph(f"<small>NOW</small> {labelled(text, item.shown, 'del')}")
        yield paragraph(f"<small>FIXED</small> {labelled(text, (item.fix or Edit()).apply(item.shown), 'ins')}")
