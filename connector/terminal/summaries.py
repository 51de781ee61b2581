"""What the review commands tell the user about where things stand."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from connector.terminal.console import counted, say
from spanmend.corpus.model import Corpus
from spanmend.corpus.text.display import location
from spanmend.review.applying import Applied
from spanmend.review.record.records import Verdict
from spanmend.review.session import Review

if TYPE_CHECKING:
    from connector.sync.intake import Intake

_MOST_LINES = 10


def report_corpus(review: Review) -> None:
    for remark in review.originals.remarks:
        say(remark)
    _say_some(f"{file.name}: {counted(len(file.sentences), 'sentence')}, {file.role}" for file in review.original.files)


def report_intake(review: Review, intake: Intake, notices: Iterable[str] = ()) -> None:
    """Name each new answer that was adjusted or cannot count, and each verdict that the server has lost."""
    for notice in notices:
        say(notice)
    standing, lines = review.standing, []
    for verdict in intake.verdicts:
        place = _whose(review, verdict)
        lines += [f"{place}: {remark}" for remark in verdict.remarks]
        if standing.status[verdict.id] == "obsolete":
            lines.append(f"{place}: This answer does not count, since those that called for its task had changed.")
        elif verdict.problem:
            lines.append(f"{place}: {verdict.problem} It is asked again.")
    _say_some(lines)
    if missing := intake.missing(review):
        say(
            f"Missing from Label Studio, with no sign that the author deleted them: {counted(len(missing), 'verdict')}."
        )
        _say_some(f"  {_whose(review, verdict)}" for verdict in missing)
        say("They still count. To accept their loss, run `spanmend withdraw --missing`.")
    if intake.unplaced:
        ids = ", ".join(map(str, intake.unplaced[:_MOST_LINES]))
        say(f"{counted(len(intake.unplaced), 'annotated task')} from elsewhere fit no sentence: {ids}")


def report_progress(review: Review) -> None:
    resolution = review.resolution
    conflicts = f", {counted(len(resolution.conflicts), 'conflict')}" if resolution.conflicts else ""
    added = f", {len(resolution.additions):,} added" if resolution.additions else ""
    say(
        f"{counted(review.verdict_count, 'verdict')} saved, "
        f"{counted(len(resolution.changes), 'sentence')} corrected{added}{conflicts}."
    )


def report_unresolved(review: Review) -> None:
    """Name what has an answer and still does not apply."""
    resolution = review.resolution
    _say_some(
        f"{sentence_place(review.original, n)}: conflict; it waits for adjudication." for n in resolution.conflicts
    )
    _say_some(
        f"{decision.item.location}: stale; the sentence has changed since it was shown."
        for decision in resolution.stale
    )


def report_applied(applied: Applied) -> None:
    for path, kept in applied.rescued.items():
        say(f"{path} had contents that spanmend did not write. They are kept in {kept}.")
    _say_some(f"Wrote {path}" for path in applied.paths)


def sentence_place(corpus: Corpus, number: int) -> str:
    sentence = corpus.sentences[number]
    return location(corpus.locate(number)[0].name, sentence.line, sentence.record)


def _whose(review: Review, verdict: Verdict) -> str:
    return f"{review.tasks[verdict.task].items[0].location} ({verdict.reviewer})"


def _say_some(lines: Iterable[str]) -> None:
    listed = list(lines)
    for line in listed[:_MOST_LINES]:
        say(line)
    if len(listed) > _MOST_LINES:
        say(f"... and {len(listed) - _MOST_LINES:,} more.")
