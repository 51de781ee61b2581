"""`spanmend stats`: the paper's Tables 1 and 2."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from connector.commands.options import DEFAULT_WORKSPACE, AsJson, WorkspaceFolder
from connector.commands.versions import Corrected, Original, open_versions
from connector.terminal.console import print_json, progress_bar
from connector.terminal.tables import Style, StyleOption, print_table, print_tables
from spanmend.corpus.model import Corpus
from spanmend.corpus.options import ReadOptions

if TYPE_CHECKING:
    from spanmend.measure.changes import Grouping

_UNSHARED_LISTED = 10


def stats(
    original: Original = None,
    corrected: Corrected = None,
    by: Annotated[
        Literal["file", "role", "genre"] | None,
        typer.Option(help="A column for each of these. By default files, or roles if there are over six."),
    ] = None,
    style: StyleOption = Style.TABLE,
    as_json: AsJson = False,
    workspace: WorkspaceFolder = DEFAULT_WORKSPACE,
    *,
    reading: ReadOptions,
) -> None:
    """Count the corrections, in the review or between two versions of a corpus."""
    with progress_bar() as progress, open_versions(original, corrected, workspace, reading, progress) as versions:
        before, after, _ = versions
    print_statistics(before, after, Style.JSON if as_json else style, by)


def print_statistics(original: Corpus, corrected: Corpus, style: str = Style.TABLE, by: Grouping | None = None) -> None:
    from spanmend.measure.change_tables import confusion_table, corrections_table, types_table, unshared_table
    from spanmend.measure.changes import compare

    comparison = compare(original, corrected)
    if style == Style.JSON:
        print_json(comparison.to_dict(by))
    elif style == Style.CSV:
        print_table(comparison.frame(by), style)
    else:
        unshared = [unshared_table(comparison, _UNSHARED_LISTED)] if comparison.unshared else []
        confusion = [confusion_table(comparison)] if comparison.layer_kind == "tags" and comparison.changes else []
        print_tables([corrections_table(comparison, by), types_table(comparison, by), *confusion, *unshared], style)
