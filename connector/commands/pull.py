"""`spanmend pull`: verdicts from Label Studio into the workspace."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from connector.commands.options import DEFAULT_WORKSPACE, ReviewedFiles, WorkspaceFolder
from connector.studio.options import ServerOptions
from connector.terminal.console import counted, progress_bar, say
from spanmend.corpus.options import ReadOptions
from spanmend.review.options import ReviewOptions

if TYPE_CHECKING:
    from connector.steps import Pulled
    from spanmend.review.session import Review


def pull(
    files: ReviewedFiles = None,
    export: Annotated[Path | None, typer.Option(metavar="FILE", help="Read a downloaded JSON export.")] = None,
    project: Annotated[int | None, typer.Option(metavar="ID", help="Take another NER project's annotations.")] = None,
    append: Annotated[bool, typer.Option("--append", help="Add that project's new sentences to the corpus.")] = False,
    preview: Annotated[bool, typer.Option("--preview", help="Show what would come in; save and send nothing.")] = False,
    workspace: WorkspaceFolder = DEFAULT_WORKSPACE,
    *,
    team: ReviewOptions,
    server: ServerOptions,
    reading: ReadOptions,
) -> None:
    """Save the reviewers' verdicts in the workspace. No corpus file changes until `apply`."""
    from connector import steps
    from connector.foreign.printing import print_plan
    from connector.opening import open_review
    from connector.status_report import keep_status
    from connector.studio.access import beside_project
    from connector.terminal.summaries import report_intake, report_progress, report_unresolved

    if preview and (files or reading.split_paths):
        open_review(workspace, files, reading).workspace.close()  # the workspace remembers its corpus all the same
    with open_review(workspace, files, reading, team, read_only=preview) as review:
        if export:
            with progress_bar() as progress:
                pulled = steps.pull_export(review, export, progress, append=append)
        else:
            pulled = _from_server(review, server if project else beside_project(review, server), project, append=append)
        report_intake(review, pulled.intake, pulled.notices)
        retractions = len(pulled.intake.retracted(review))
        if pulled.foreign:
            print_plan(*pulled.foreign)
            _report_new_sentences(pulled)
        if retractions or not pulled.foreign:
            retracted = f", {retractions:,} retracted" if retractions else ""
            print(f"{'Would pull' if preview else 'Pulled'} {counted(len(pulled.verdicts), 'verdict')}{retracted}.")
        if preview:
            say("This was a preview: nothing was saved.")
        else:
            report_unresolved(review)
            report_progress(review)
            keep_status(review)


def _from_server(review: Review, server: ServerOptions, project: int | None, *, append: bool) -> Pulled:
    from connector import steps
    from connector.studio.access import reach
    from connector.studio.ledger import EMBEDDED

    try:
        with review.workspace.exclusive(), reach(review.workspace, server) as access, progress_bar() as progress:
            return steps.pull(review, access.ready(progress), progress, project=project, append=append)
    except steps.NotTheReviewsServer as error:
        # LABEL_STUDIO_URL may be set for other work. Only the embedded server can be reached without its token.
        if error.address != EMBEDDED or server.url in (None, EMBEDDED):
            raise
    say(f"This review is on the embedded server, so it is pulled from there and not from {server.url}.")
    return _from_server(review, replace(server, url=EMBEDDED), project, append=append)


def _report_new_sentences(pulled: Pulled) -> None:
    assert pulled.foreign is not None
    added = [task.items[0].anchor.file for task in pulled.intake.tasks if task.kind == "addition"]
    if added:
        say(f"`spanmend apply` will add {counted(len(added), 'sentence')} to {added[0]}.")
    if len(added) < len(pulled.foreign[0].new):
        say("To add the new sentences to the corpus, pull again with --append.")
