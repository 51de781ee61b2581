"""`spanmend check`."""

from collections import defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated

import typer

from connector.commands.options import AsJson, Files
from connector.terminal.console import counted, print_json, progress_bar
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.text.display import printable

if TYPE_CHECKING:
    from spanmend.corpus.comparing.agreement import AnnotatorAgreement
    from spanmend.corpus.summary import CorpusSummary, Counts, FileSummary

_FILES_LISTED = 20
_REPEATS_LISTED, _QUOTED_CHARACTERS = 3, 120


def check(
    files: Files,
    as_json: AsJson = False,
    fail_on_malformed: Annotated[
        bool, typer.Option("--fail-on-malformed", help="Exit with status 1 if any tag is malformed.")
    ] = False,
    *,
    reading: ReadOptions,
) -> None:
    """Show how each file is understood, its counts, its annotators' agreement, repeats and malformed tags."""
    from spanmend.corpus.reading import read_corpus
    from spanmend.corpus.summary import summarize

    with progress_bar() as progress:
        summary = summarize(read_corpus(files, reading, progress=progress))
    if as_json:
        print_json(summary)
    else:
        print("\n".join(_lines(summary)))
    if fail_on_malformed and summary["malformed"]:
        raise typer.Exit(1)


def _lines(summary: CorpusSummary) -> list[str]:
    files = summary["files"]
    groups: dict[object, list[FileSummary]] = defaultdict(list)
    for file in files:  # a tree of thousands is shown by kind of file
        groups[file["name"] if len(files) <= _FILES_LISTED else (_role(file), _layout(file))].append(file)
    lines = []
    for group in groups.values():
        more = f" and {len(group) - 1:,} more" if len(group) > 1 else ""
        lines += [
            f"{group[0]['name']}{more} ({_role(group[0])})",
            f"  {_layout(group[0])}",
            f"  {_counts(summary, *group)}",
        ]
    if len(files) > 1:
        lines.append(f"In all: {counted(len(files), 'file')}, {_counts(summary, summary)}")
    heading = "Tags: " if summary["layer"] == "tags" else "Types: "
    lines.append(heading + (", ".join(f"{kind} {count:,}" for kind, count in summary["types"].items()) or "none"))
    if summary["layer"] != "tags" and any(file["layout"].get("other_tag_columns") for file in files):
        lines.append("The other tag columns are not read. If they hold nested mentions, give --column all.")
    if agreement := summary["agreement"]:
        lines += _agreement(agreement)
    lines += _repeats(summary)
    lines += [f"{tag['file']}:{tag['line']}: {tag['token']!r}: {tag['problem']}" for tag in summary["malformed"]]
    if malformed := len(summary["malformed"]):
        return [
            *lines,
            f"{counted(malformed, 'malformed tag')}. Review offers to repair each; --scheme sets the scheme.",
        ]
    return [*lines, "No malformed tags."]


def _agreement(agreement: AnnotatorAgreement) -> list[str]:
    def listed(figures: Mapping[str, float | None]) -> str:
        return ", ".join(f"{printable(name)} {'-' if f1 is None else f'{f1:.1f}'}" for name, f1 in figures.items())

    shared, disputed = counted(agreement["sentences"], "sentence"), agreement["disputed_sentences"]
    return [
        f"Annotators: {len(agreement['by_annotator']):,}. They differ in {disputed:,} of the {shared} that they share.",
        "  Agreement, as " + listed({"span F1:": agreement["f1"]}),
        "  By type: " + listed(agreement["by_type"]),
        "  By annotator, against the others: " + listed(agreement["by_annotator"]),
    ]


def _repeats(summary: CorpusSummary) -> list[str]:
    lines = []
    for role in ("dev", "test"):
        if leaks := [leak for leak in summary["shared_with_train"] if leak["role"] == role]:
            labelled = sum(leak["mentions"] > 0 for leak in leaks)
            lines.append(
                f"Train has {counted(len(leaks), 'sentence')} of {role} too, {labelled:,} of them with mentions:"
            )
            lines += (
                f"  {leak['place']} = {leak['in_train']}  {_cut(leak['text'])}" for leak in leaks[:_REPEATS_LISTED]
            )
    if conflicts := summary["labelled_differently"]:
        lines.append(f"Repeated with different labels: {counted(len(conflicts), 'sentence')}.")
        for copies in conflicts[:_REPEATS_LISTED]:
            lines += (f"  {copy['place']}  {_cut(copy['text'])}" for copy in copies[:2])
    is_partial = max(len(conflicts), len(summary["shared_with_train"])) > _REPEATS_LISTED
    return lines + ["--json lists all repeated sentences."] * is_partial


def _cut(text: str) -> str:
    return printable(text if len(text) <= _QUOTED_CHARACTERS else f"{text[:_QUOTED_CHARACTERS]} …")


def _role(file: FileSummary) -> str:
    return f"{file['role']}, {file['genre']}" if file["genre"] else file["role"]


def _layout(file: FileSummary) -> str:
    return "; ".join(
        f"{name.replace('_', ' ')}: {fact}" for name, fact in file["layout"].items() if name != "text_file"
    )


def _counts(summary: CorpusSummary, *parts: Counts) -> str:
    totals = {
        "document": sum(part["documents"] for part in parts),
        "sentence": sum(part["sentences"] for part in parts),
        "token": sum(part["tokens"] for part in parts),
        "tag" if summary["layer"] == "tags" else "mention": sum(part["mentions"] for part in parts),
    }
    special = {
        "nested": sum(part["nested_mentions"] for part in parts),
        "kept untouched and not reviewed": sum(part["untouched_mentions"] for part in parts),
    }
    kept = "".join(f" ({count:,} of them {what})" for what, count in special.items() if count)
    unannotated = sum(part["unannotated_sentences"] for part in parts)
    left_out = f"; {counted(unannotated, 'unannotated sentence')} left out" if unannotated else ""
    return ", ".join(counted(total, noun) for noun, total in totals.items()) + kept + left_out
