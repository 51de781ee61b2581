"""`spanmend status`: where a review stands."""

from collections import Counter
from typing import TYPE_CHECKING, Any

from connector.commands.options import DEFAULT_WORKSPACE, AsJson, WorkspaceFolder
from connector.terminal.console import counted, print_json
from connector.terminal.tables import print_table, print_tables, records

if TYPE_CHECKING:
    from spanmend.measure.table import Table
    from spanmend.review.annotators import AnnotatorRow
    from spanmend.review.summary import Summary

_TABLES = ("reviewers", "detectors", "opinions", "conflicts", "stale", "missing")
_MOST_ROWS = 20


def status(as_json: AsJson = False, workspace: WorkspaceFolder = DEFAULT_WORKSPACE) -> None:
    """Show progress, reviewers, detectors, opinions, conflicts, and how many errors remain, as of the last pull."""
    from connector.opening import open_review
    from spanmend.review.summary import summarize

    with open_review(workspace, read_only=True) as review:
        summary = summarize(review)
        facts = _facts(summary)
    if as_json:
        print_json(facts | {name: records(getattr(summary, name)) for name in (*_TABLES, "annotators")})
        return
    for label, value in _lines(facts):
        print(f"{label:<11}{value}")
    for name in _TABLES:
        if not (table := getattr(summary, name)).empty:
            print()
            cut = name not in ("reviewers", "detectors") and len(table) > _MOST_ROWS
            title = name.capitalize() + (f" (the first {_MOST_ROWS} of {len(table):,}; --json has all)" if cut else "")
            title += ": they count until `spanmend withdraw --missing`" if name == "missing" else ""
            print_table(table.head(_MOST_ROWS) if cut else table, title=title)
    if summary.annotator_rows:
        print()
        print_tables([_annotator_table(summary.annotator_rows)])


def _annotator_table(rows: list[AnnotatorRow]) -> Table:
    """Every type if that is short, and otherwise a line for each annotator."""
    from spanmend.measure.report.annotator_tables import by_type_table, overview_table

    if len(rows) <= _MOST_ROWS:
        return by_type_table(rows)
    table = overview_table(rows)
    cut = f"the first {_MOST_ROWS} of {len(table.rows):,}, " if len(table.rows) > _MOST_ROWS else ""
    title = f"Annotators ({cut}most changed first; --json and `spanmend report` have every annotator and type)"
    return table._replace(title=title, rows=table.rows[:_MOST_ROWS])


def _facts(summary: Summary) -> dict[str, Any]:
    from connector.studio.ledger import Ledger

    review = summary.review
    server = Ledger(review.workspace.database).bound
    resolution = review.resolution
    waiting = Counter(
        ballot.task.kind for ballot in resolution.ballots if ballot.open and not review.is_stale(ballot.task)
    )
    return {
        "projects": {name: project.id for name, project in server.projects.items()} if server else {},
        "sentences": len(review.original.sentences),
        "reviewed_sentences": len(resolution.reviewed),
        "changed_sentences": len(resolution.changes),
        "appended_sentences": len(resolution.additions),
        "set_aside_sentences": summary.set_aside["sentence"].nunique(),
        "verdicts": review.verdict_count,
        "decided_tasks": sum(ballot.decided for ballot in resolution.ballots),
        "open_tasks": dict(waiting),
        "asked_again": sum(task.replaces is not None for task in review.tasks.values()),
        "agreement": summary.agreement and summary.agreement._asdict(),
        "remaining": summary.remaining and summary.remaining._asdict(),
        "next_hundred": summary.next_hundred,
    }


def _lines(facts: dict[str, Any]) -> list[tuple[str, str]]:
    waiting = ", ".join(f"{count:,} {kind}" for kind, count in facts["open_tasks"].items()) or "none"
    lines = [
        (
            "Sentences",
            f"{facts['reviewed_sentences']:,} of {facts['sentences']:,} reviewed: "
            f"{facts['changed_sentences']:,} corrected, {facts['set_aside_sentences']:,} ambiguous or broken"
            + (f"; {facts['appended_sentences']:,} added" if facts["appended_sentences"] else ""),
        ),
        ("Tasks", f"{facts['decided_tasks']:,} decided by {counted(facts['verdicts'], 'verdict')}; open: {waiting}"),
        ("Projects", ", ".join(f"{name} #{number}" for name, number in facts["projects"].items()) or "none yet"),
    ]
    if agreement := facts["agreement"]:
        f1, alpha = agreement["span_f1"], agreement["alpha"]
        figures = f"span F1 {'n/a' if f1 is None else f'{f1:.1f}'}, alpha {'n/a' if alpha is None else f'{alpha:.2f}'}"
        lines.append(("Agreement", f"{figures}, over {counted(agreement['items'], 'item')} with several answers"))
    if remaining := facts["remaining"]:
        interval = (
            "{low:,} to {high:,} wrong of {unseen:,} unseen sentences (95% interval from {sample:,} random tasks)"
        )
        lines.append(("Remaining", interval.format(**remaining)))
    else:
        lines.append(("Remaining", "not known until ten randomly drawn tasks are answered (see --audit)"))
    if facts["next_hundred"] is not None:
        lines.append(("Next 100", f"about {facts['next_hundred']} wrong sentences, at the latest rate"))
    return lines
