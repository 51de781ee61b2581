"""`spanmend conventions`: what the corpus does at the edges of each type."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from connector.commands.options import DEFAULT_WORKSPACE, AsJson, FilesOrReview, WorkspaceFolder
from connector.commands.versions import files_or_review
from connector.terminal.console import counted, print_json, say
from connector.terminal.tables import print_tables
from spanmend.corpus.model import Corpus, Span
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.text.display import excerpt, place_of
from spanmend.errors import SpanmendError
from spanmend.files import write_atomically
from spanmend.measure.table import Table

if TYPE_CHECKING:
    from spanmend.detect.search.conventions import Convention


def conventions(
    files: FilesOrReview = None,
    types: Annotated[
        list[str] | None, typer.Option("--type", metavar="TYPE", help="Only this type. Repeatable.")
    ] = None,
    top: Annotated[
        int, typer.Option("--top", metavar="N", min=0, help="How many words at each edge of a type: 0 for all.")
    ] = 5,
    write_rules: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the majorities as a new file for --rules-file.")
    ] = None,
    as_json: AsJson = False,
    workspace: WorkspaceFolder = DEFAULT_WORKSPACE,
    *,
    reading: ReadOptions,
) -> None:
    """Show which words the corpus keeps inside or outside the edges of each type, with the exceptions."""
    from spanmend.detect.search import conventions as library
    from spanmend.detect.search.occurrences import named_types

    if write_rules and write_rules.exists():
        raise SpanmendError(f"{write_rules} exists, and may hold your own rules. Give --write-rules a new name.")
    corpus = files_or_review(files, workspace, reading)
    wanted = named_types(types or corpus.type_counts, corpus.type_counts)
    found = [one for one in library.conventions(corpus) if one.type in wanted]
    shown = library.foremost(found, top) if top else found
    if as_json:
        print_json([_record(corpus, one) for one in shown])
    elif shown:
        header = ["Type", "Edge", "Word", "Inside", "Outside", "Majority", "First exception"]
        print_tables([Table(None, header, [_row(corpus, one) for one in shown])])
    if not found:
        say("No word stands at the edge of enough different mentions to show a convention.")
    elif len(shown) < len(found):
        say(f"These are {len(shown):,} of {counted(len(found), 'word')}; --top 0 lists all.")
    if write_rules:
        write_atomically(write_rules, (text := library.rules_file(shown)).encode())
        rules = counted(text.count("\n[[rule]]"), "rule")
        say(f"Wrote {rules} to {write_rules}. Read them, and then give --rules-file {write_rules}.")


def _row(corpus: Corpus, one: Convention) -> list[str]:
    example = "".join(f"{_in_context(corpus, n, span)}  {place_of(corpus, n)}" for n, span in one.exceptions[:1])
    return [one.type, one.side, one.word, f"{one.inside:,}", f"{one.outside:,}", one.majority or "none", example]


def _record(corpus: Corpus, one: Convention) -> dict[str, object]:
    facts = {name: getattr(one, name) for name in ("type", "side", "word", "inside", "outside", "majority")}
    places = [{"place": place_of(corpus, n), "text": _in_context(corpus, n, span)} for n, span in one.exceptions]
    return facts | {"exceptions": places}


def _in_context(corpus: Corpus, number: int, span: Span) -> str:
    return excerpt(corpus.sentences[number], (span,), span, context=1, ellipsis="")
