"""What the review commands tell the user about where things stand."""

from collections.abc import Iterable

from connector.studio.intake import Pulled
from connector.terminal import counted, say
from spanmend.corpus.model import Corpus
from spanmend.review.applying import Applied
from spanmend.review.records import Item
from spanmend.review.session import Review

_MOST_LINES = 10


def report_corpus(review: Review) -> None:
    for remark in review.originals.remarks:
        say(remark)
    _say_some(f"{file.name}: {counted(len(file.sentences), 'sentence')}, {file.role}" for file in review.original.files)


def report_problems(review: Review, pulled: Pulled) -> None:
    """Name each new answer that was adjusted, or that will be asked again."""
    lines = []
    for verdict in pulled.verdicts:
        place = f"{_place(review.tasks[verdict.task].items[0])} ({verdict.reviewer})"
        lines += [f"{place}: {remark}" for remark in verdict.remarks]
        lines += [f"{place}: {verdict.problem} It is asked again."] if verdict.problem else []
    _say_some(lines)
    if pulled.unplaced:
        ids = ", ".join(map(str, pulled.unplaced[:_MOST_LINES]))
        say(f"{counted(len(pulled.unplaced), 'annotated task')} from elsewhere fit no sentence: {ids}")


def report_progress(review: Review) -> None:
    resolution = review.resolution
    conflicts = f", {counted(len(resolution.conflicts), 'conflict')}" if resolution.conflicts else ""
    say(
        f"{counted(review.verdict_count, 'verdict')} saved, "
        f"{counted(len(resolution.changes), 'sentence')} corrected{conflicts}."
    )


def report_unresolved(review: Review) -> None:
    """Name what has an answer and still does not apply."""
    resolution = review.resolution
    _say_some(
        f"{sentence_place(review.original, n)}: conflict; it waits for adjudication." for n in resolution.conflicts
    )
    _say_some(
        f"{_place(decision.item)}: stale; the sentence has changed since it was shown." for decision in resolution.stale
    )


def report_applied(applied: Applied) -> None:
    for path, kept in applied.rescued.items():
        say(f"{path} had contents that spanmend did not write. They are kept in {kept}.")
    _say_some(f"Wrote {path}" for path in applied.paths)


def sentence_place(corpus: Corpus, number: int) -> str:
    return f"{corpus.locate(number)[0].name}, line {corpus.sentences[number].line}"


def _place(item: Item) -> str:
    return f"{item.anchor.file}, line {item.line}"


def _say_some(lines: Iterable[str]) -> None:
    listed = list(lines)
    for line in listed[:_MOST_LINES]:
        say(line)
    if len(listed) > _MOST_LINES:
        say(f"... and {len(listed) - _MOST_LINES:,} more.")
