"""Putting the report together."""

import hashlib
from base64 import b64encode
from collections import Counter
from importlib.metadata import version
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from spanmend.corpus.model import Corpus
from spanmend.corpus.text.display import bracketed, display
from spanmend.measure.change_tables import KIND_LABELS, corrections_table, statistic_cell, types_table, unshared_table
from spanmend.measure.changes import Comparison, compare
from spanmend.measure.report import figures
from spanmend.measure.report.annotator_tables import anonymous, by_type_table, overview_table
from spanmend.measure.report.change_list import inferred_causes, listed, recorded_causes
from spanmend.measure.studies.study import Study
from spanmend.measure.studies.tables import impact_tables
from spanmend.measure.table import Table
from spanmend.progress import Progress, silent
from spanmend.review.summary import Summary

DEFAULT_TITLE = "Corrections to the corpus"
_UNSHARED_LISTED = 200
_GROUP_LABELS = {"guideline": "Guideline deviation", "inconsistent": "Inconsistent", "wrong": "Wrong"}


def render_report(
    original: Corpus,
    corrected: Corpus,
    *,
    summary: Summary | None = None,
    study: Study | None = None,
    with_text: bool = True,
    title: str = DEFAULT_TITLE,
    progress: Progress = silent,
) -> str:
    """The page, as HTML. Without text it holds no token, reason, note or annotator's name. It names no reviewer."""
    comparison = compare(original, corrected)
    changes, has_tags = comparison.changes, comparison.layer_kind == "tags"
    causes = recorded_causes(changes, summary) if summary else inferred_causes(changes, original, progress)
    progress("Writing the report", 0.9)
    assets = files("spanmend.measure.report") / "assets"
    script = (assets / "changes.js").read_text("utf-8")
    environment = Environment(
        loader=PackageLoader("spanmend.measure.report", "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = "{:,.0f}".format
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    page = environment.get_template("page.html").render(
        title=title,
        version=version("spanmend"),
        with_text=with_text,
        has_tags=has_tags,
        file_count=len(original.files),
        total=comparison.total.statistics,
        table_1=corrections_table(comparison),
        table_2=types_table(comparison),
        genres=_genre_table(comparison),
        appended=_appended_table(corrected) if with_text else None,
        unshared=unshared_table(comparison, _UNSHARED_LISTED, with_text=with_text) if comparison.unshared else None,
        kinds=Counter(KIND_LABELS[change.kind] for change in changes),
        groups=Counter(_GROUP_LABELS[cause.error_group] for cause in causes),
        transitions=figures.transitions(changes, has_tags=has_tags),
        impact=study and {"tables": impact_tables(study), "intervals": figures.intervals(study)},
        review=summary and _review(summary, with_text),
        annotators=summary and _annotators(summary, with_text),
        changes=listed(changes, causes, with_text=with_text),
        labels=_GROUP_LABELS if has_tags else KIND_LABELS | _GROUP_LABELS,
        style=(assets / "page.css").read_text("utf-8"),
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return page.encode("utf-8", "replace").decode()  # a name may hold bytes that no encoding explains


def _genre_table(comparison: Comparison) -> Table | None:
    rows = [
        [
            genre,
            *(statistic_cell(counts, name) for name in ("sentences", "changed_sentences", "mentions_before")),
            f"{sum(counts.statistics[kind] for kind in KIND_LABELS):,}",
        ]
        for genre, counts in sorted(comparison.grouped("genre").items())
    ]
    size = "Tags" if comparison.layer_kind == "tags" else "Mentions before"
    header = ["Genre", "Sentences", "Changed sentences", size, "Changes"]
    return Table("Changes by genre", header, rows) if any(file.genre for file in comparison.files) else None


def _appended_table(corrected: Corpus) -> Table | None:
    rows = [[file.name, bracketed(display(new), new.spans)] for file in corrected.files for new in file.appended]
    return Table("Appended sentences", ["File", "Sentence"], rows) if rows else None


def _annotators(summary: Summary, with_text: bool) -> dict[str, Table] | None:
    rows = summary.annotator_rows if with_text else anonymous(summary.annotator_rows)
    return {"overview": overview_table(rows), "by_type": by_type_table(rows)._replace(note=None)} if rows else None


def _review(summary: Summary, with_text: bool) -> dict[str, object]:
    detectors = [
        [row["detector"], f"{row['shown']:,}", f"{row['accepted']:,}", f"{row['acceptance']:.0%}"]
        for row in summary.detectors.to_dict("records")
    ]
    columns = ["file", "line", "verdict", *(("text", "note") if with_text else ())]
    set_aside = summary.set_aside[columns].drop_duplicates().astype(str).to_numpy().tolist()
    return {
        "curve": figures.curve(summary.progress["reviews"].tolist(), summary.progress["errors_found"].tolist()),
        "remaining": summary.remaining,
        "agreement": summary.agreement,
        "reviewers": len(summary.reviewers),
        "detectors": Table("What each detector found", ["Detector", "Shown", "Accepted", "Yield"], detectors),
        "set_aside": Table(
            "Ambiguous and broken sentences, left as they were", [name.capitalize() for name in columns], set_aside
        ),
    }
