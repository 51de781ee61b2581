"""`spanmend relabel`: one change in many places."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from connector.commands.options import DEFAULT_WORKSPACE, ReviewedFiles, WorkspaceFolder
from connector.terminal.console import counted, progress_bar, say
from connector.terminal.excerpts import in_context
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.text.display import bracketed, display, place_of, printable
from spanmend.detect.search.occurrences import Query
from spanmend.errors import SpanmendError

if TYPE_CHECKING:
    from spanmend.review.relabelling import Relabelling

_SAMPLE = 10


def relabel(
    files: ReviewedFiles = None,
    to: Annotated[str | None, typer.Option(metavar="TYPE", help="The type to give them. It may be a new one.")] = None,
    delete: Annotated[bool, typer.Option("--delete", help="Make them no mention.")] = False,
    for_review: Annotated[
        bool, typer.Option("--review", help="Change nothing yet: have reviewers decide them, in groups.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    workspace: WorkspaceFolder = DEFAULT_WORKSPACE,
    *,
    query: Query,
    reading: ReadOptions,
) -> None:
    """Rename or merge types, or label, retype or delete a phrase everywhere. It is logged as your own verdict."""
    from connector.opening import open_review
    from spanmend.review import relabelling

    relabelling.check_action(to, delete=delete)  # before a workspace is made
    with open_review(workspace, files, reading, refresh=True) as review, review.workspace.exclusive():
        for remark in review.originals.remarks:
            say(remark)
        change = relabelling.relabel(review, query, to=to, delete=delete)
        _show(change)
        if not change.edits:
            return
        if not (yes or for_review):
            _ask(change)
        with progress_bar() as progress:
            progress("Recording", 0)
            tasks = change.send_to_review() if for_review else [change.record()]
    where = "" if workspace == DEFAULT_WORKSPACE else f" --workspace {workspace}"
    if for_review:
        print(f"Stored {counted(len(tasks), 'new group')}. `spanmend review{where}` shows them.")
    elif task := tasks[0]:
        print(
            f"Recorded. `spanmend apply{where}` writes it, and `spanmend withdraw --task {task.key}{where}` undoes it."
        )


def _show(change: Relabelling) -> None:
    review = change.review
    corpus, numbers = review.original, list(change.edits)
    counts = f"{counted(change.count, 'place')} in {counted(len(numbers), 'sentence')}"
    print(f"{change.title}: {counts if numbers else 'nothing to change'}.")
    for number in numbers[:: max(1, len(numbers) // _SAMPLE)][:_SAMPLE]:
        sentence, edit = corpus.sentences[number], change.edits[number][0]
        before = in_context(corpus, number, review.resolution.spans(number), edit.extent)
        print(f"  {place_of(corpus, number)}  {before}  →  {bracketed(display(sentence), edit.added, edit.extent)}")
    if numbers and change.to and change.to not in review.types:
        print(f"{printable(change.to)} is a new {'tag' if corpus.layer_kind == 'tags' else 'type'}.")
    if inner := _new_inner_mentions(change):
        print(f"The longer mention stays, and gets a new one inside it: {counted(inner, 'place')}.")
    if change.left_alone:
        print(f"Left alone, since a mention there has other bounds: {counted(len(change.left_alone), 'place')}.")
    if untouched := sum(file.layout.untouched for file in corpus.files):
        print(f"Discontinuous and misplaced mentions are never changed. The corpus has {untouched:,}.")


def _new_inner_mentions(change: Relabelling) -> int:
    return sum(
        not edit.removed and any(span.holds(edit.extent) for span in change.review.resolution.spans(number))
        for number, edits in change.edits.items()
        for edit in edits
    )


def _ask(change: Relabelling) -> None:
    if not sys.stdin.isatty():
        raise SpanmendError("Nothing was recorded, since there is no terminal to ask in. To go ahead, add --yes.")
    if not typer.confirm(f"Change {counted(change.count, 'place')}?"):
        say("Nothing was recorded.")
        raise typer.Exit(1)
