"""`spanmend mentions`: the paper's <mention, type> lists."""

from typing import Annotated

import typer

from connector.commands.options import AsJson, Files
from connector.terminal.console import counted, progress_bar, say
from spanmend.corpus.options import ReadOptions

_SCREENFUL = 50


def mentions(
    files: Files,
    types: Annotated[
        list[str] | None, typer.Option("--type", metavar="TYPE", help="Only this type. Repeatable.")
    ] = None,
    containing: Annotated[str, typer.Option("--containing", metavar="TEXT", help="Only mentions with this text.")] = "",
    surprising: Annotated[
        bool, typer.Option("--surprising", help="Only suspicious pairs, the worst first, each with its reason.")
    ] = False,
    top: Annotated[
        int | None,
        typer.Option(
            "--top", metavar="N", min=0, help=f"How many pairs: 0 for all. A table has {_SCREENFUL} by default."
        ),
    ] = None,
    as_json: AsJson = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    *,
    reading: ReadOptions,
) -> None:
    """List the <mention, type> pairs, the most frequent first, with the other types that each string has."""
    from connector.terminal.tables import print_table
    from spanmend.corpus.reading import read_corpus
    from spanmend.detect.mentions import mention_table

    with progress_bar() as progress:
        corpus = read_corpus(files, reading, progress=progress)
        progress("Counting", 0.6)
        table = mention_table(corpus, types=types or (), containing=containing, surprising=surprising)
    if top is None and not (as_json or as_csv):
        top = _SCREENFUL
    shown = table.head(top) if top else table
    print_table(shown, style="json" if as_json else "csv" if as_csv else "table")
    if len(shown) < len(table):
        say(f"These are {len(shown):,} of {counted(len(table), 'pair')}; --top 0 lists all.")
