"""The figures on a corpus's annotators as tables to read, for the report and for `status`."""

from collections import defaultdict
from collections.abc import Sequence

from spanmend.measure.table import Table
from spanmend.review.annotators import AnnotatorRow

_FIGURES = ("Mentions", "F1 with others", "Judged", "Changed", "Missed")
_NOTE = (
    "Brackets hold 95% intervals. Changed and Missed count only where review has judged. The reviewed sentences are "
    "no random sample: most were picked as likely errors, so these are not the annotators' error rates."
)


def by_type_table(rows: Sequence[AnnotatorRow]) -> Table:
    """Every row: each annotator's total, and their types below it."""
    cells = [
        [row.annotator, "all types", *_figures(row)] if row.type is None else ["", row.type, *_figures(row)]
        for row in rows
    ]
    return Table("Annotators, by type", ["Annotator", "Type", *_FIGURES], cells, _NOTE)


def overview_table(rows: Sequence[AnnotatorRow]) -> Table:
    """A row for each annotator. First come those whose mentions review changed most, then those who agree least."""
    changed_types = defaultdict(list)
    for row in rows:
        if row.type is not None and row.changed:
            changed_types[row.annotator].append(row)
    cells = []
    for total in sorted((row for row in rows if row.type is None), key=_concern, reverse=True):
        worst = max(changed_types[total.annotator], key=_concern, default=None)
        worst_type = f"{worst.type}: {worst.changed:,} of {worst.judged:,}" if worst else ""
        cells.append([total.annotator, *_figures(total), worst_type])
    return Table("Annotators", ["Annotator", *_FIGURES, "Most changed type"], cells, _NOTE)


def anonymous(rows: Sequence[AnnotatorRow]) -> list[AnnotatorRow]:
    """With numbers for names. They follow the amount of work, since the alphabet would give the names away."""
    totals = sorted((row for row in rows if row.type is None), key=lambda row: -row.mentions)
    numbers = {total.annotator: number for number, total in enumerate(totals, 1)}
    ordered = sorted(rows, key=lambda row: numbers[row.annotator])
    return [row._replace(annotator=f"Annotator {numbers[row.annotator]}") for row in ordered]


def _concern(row: AnnotatorRow) -> tuple[float, float]:
    """By the kinder end of each interval, so that one change in one mention does not come first."""
    return row.changed_low or 0, -(row.f1_high or 100)


def _figures(row: AnnotatorRow) -> list[str]:
    f1 = "" if row.f1 is None else f"{row.f1:.1f} [{row.f1_low:.1f}, {row.f1_high:.1f}]"
    changed = f"{row.changed_share:.0%} [{row.changed_low:.0%}, {row.changed_high:.0%}]" if row.judged else ""
    return [f"{row.mentions:,}", f1, f"{row.judged:,}", changed, f"{row.missed:,}"]
