"""A plan as people read it."""

from collections.abc import Iterator, Mapping, Sequence

from connector.foreign.plan import AnnotatorAnswer, Plan
from connector.terminal.console import counted
from spanmend.corpus.model import Corpus, Spans
from spanmend.corpus.text.display import bracketed, display, location, printable


def print_plan(plan: Plan, corpus: Corpus, limit: int | None = None) -> None:
    """Print what would change, with at most `limit` entries of each kind, and then the totals."""
    for line in _lines(plan, corpus, limit):
        print(printable(line))


def _lines(plan: Plan, corpus: Corpus, limit: int | None) -> Iterator[str]:
    def entry(number: int, *versions: tuple[str, Spans]) -> list[str]:
        sentence = corpus.sentences[number]
        listed = (("now", sentence.spans), *versions)
        place = location(corpus.locate(number)[0].name, sentence.line, sentence.record, short=True)
        return [place, *(f"  {who}: {bracketed(display(sentence), spans)}" for who, spans in listed)]

    def agreed(sentences: Mapping[int, list[AnnotatorAnswer]]) -> list[list[str]]:
        return [
            entry(number, (", ".join(dict.fromkeys(answer.author.name for answer in answers)), answers[0].spans))
            for number, answers in sentences.items()
        ]

    sections: dict[str, Sequence[list[str]]] = {
        "Changes": agreed(plan.changes),
        "Left as they are, since the review has had a later word": agreed(plan.overtaken),
        "Disagreements, left as they are": [
            entry(number, *((answer.author.name, answer.spans) for answer in answers))
            for number, answers in plan.disagreements.items()
        ],
        "Not in the corpus": [[bracketed(display(new.sentence), new.sentence.spans)] for new in plan.new],
        "Could not be placed": [[f"Task {task}: {text[:100]}", f"  {reason}"] for task, text, reason in plan.unplaced],
        "Remarks": [[remark] for remark in plan.remarks],
    }
    for title, entries in sections.items():
        if entries:
            yield title
            yield from (f"  {line}" for lines in entries[:limit] for line in lines)
            if limit is not None and len(entries) > limit:
                yield f"  ... and {len(entries) - limit:,} more"
            yield ""
    overtaken = f"{len(plan.overtaken):,} left, " if plan.overtaken else ""
    yield (
        f"{counted(len(plan.changes), 'sentence')} changed, {len(plan.confirmed):,} confirmed, {overtaken}"
        f"{len(plan.disagreements):,} disputed, {len(plan.new):,} new, {len(plan.unplaced):,} not placed; "
        f"{counted(plan.unanswered, 'task')} not annotated."
    )
