"""`spanmend status`: where a review stands."""

from typing import Any

from connector.commands.options import DEFAULT_WORKSPACE, AsJson, WorkspaceFolder
from connector.terminal.console import counted, print_json
from connector.terminal.tables import as_table, print_tables
from spanmend.measure.table import Table

_MOST_ROWS = 20


def status(as_json: AsJson = False, workspace: WorkspaceFolder = DEFAULT_WORKSPACE) -> None:
    """Show progress, reviewers, detectors, opinions, conflicts, and how many errors remain, as of the last pull."""
    from connector.status_report import TABLES, status_of

    facts = status_of(workspace)
    if as_json:
        print_json(facts)
        return
    for label, value in _lines(facts):
        print(f"{label:<11}{value}")
    for name in TABLES:
        if rows := facts[name]:
            print()
            print_tables([_annotator_table(rows) if name == "annotators" else _table(name, rows)])


def _table(name: str, rows: list[dict[str, Any]]) -> Table:
    is_cut = name not in ("reviewers", "detectors") and len(rows) > _MOST_ROWS
    title = name.capitalize() + f" (the first {_MOST_ROWS} of {len(rows):,}; --json has all)" * is_cut
    title += ": they count until `spanmend withdraw --missing`" * (name == "missing")
    return as_table(title, list(rows[0]), [list(row.values()) for row in (rows[:_MOST_ROWS] if is_cut else rows)])


def _annotator_table(records: list[dict[str, Any]]) -> Table:
    """Every type if that is short, and otherwise a line for each annotator."""
    from spanmend.measure.report.annotator_tables import by_type_table, overview_table
    from spanmend.review.annotators import AnnotatorRow

    rows = [AnnotatorRow(**record) for record in records]
    if len(rows) <= _MOST_ROWS:
        return by_type_table(rows)
    table = overview_table(rows)
    cut = f"the first {_MOST_ROWS} of {len(table.rows):,}, " if len(table.rows) > _MOST_ROWS else ""
    title = f"Annotators ({cut}most changed first; --json and `spanmend report` have every annotator and type)"
    return table._replace(title=title, rows=table.rows[:_MOST_ROWS])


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
