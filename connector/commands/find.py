"""`spanmend find`: a phrase, a pattern or a type, in context."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from connector.commands.options import DEFAULT_WORKSPACE, AsJson, FilesOrReview, WorkspaceFolder
from connector.commands.versions import files_or_review
from connector.terminal.console import counted, print_json, say
from connector.terminal.excerpts import in_context
from spanmend.corpus.model import Corpus, Span
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.text.display import bracketed, display, place_of, place_record, printable
from spanmend.detect.search.occurrences import Query

if TYPE_CHECKING:
    from spanmend.detect.search.occurrences import Occurrence

_SCREENFUL = 50


def find(
    files: FilesOrReview = None,
    limit: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help=f"How many places: 0 for all. Without --json, {_SCREENFUL} by default."),
    ] = None,
    as_json: AsJson = False,
    workspace: WorkspaceFolder = DEFAULT_WORKSPACE,
    *,
    query: Query,
    reading: ReadOptions,
) -> None:
    """Show where a phrase, a pattern or a type stands, in context and with its labels."""
    from spanmend.detect.search import occurrences

    corpus = files_or_review(files, workspace, reading)
    found = occurrences.find(corpus, query)
    if limit is None and not as_json:
        limit = _SCREENFUL
    shown = found[:limit] if limit else found
    for one in shown:
        if as_json:
            print_json(_record(corpus, one))
        else:
            spans = corpus.sentences[one.sentence].spans
            context = in_context(corpus, one.sentence, spans, Span(one.start, one.end, ""))
            print(f"{place_of(corpus, one.sentence)}  {printable(one.label)}  {context}")
    labels = ", ".join(f"{label} {count:,}" for label, count in Counter(one.label for one in found).most_common())
    if found:
        more = f" These are the first {len(shown):,}; --limit 0 lists all." * (len(shown) < len(found))
        say(f"{counted(len(found), 'place')}: {printable(labels)}.{more}")
    else:
        say("Nothing was found." + " Case counts, unless you give --ignore-case." * (not query.ignore_case))


def _record(corpus: Corpus, found: Occurrence) -> dict[str, object]:
    sentence = corpus.sentences[found.sentence]
    text = display(sentence)
    return {
        **place_record(corpus, found.sentence),
        "start": found.start,
        "end": found.end,
        "text": bracketed(text, (), Span(found.start, found.end, "")),
        "type": found.type,
        "mentions": found.mentions,
        "context": bracketed(text, sentence.spans),
    }
