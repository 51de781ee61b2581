"""`spanmend push`: suspicious sentences to Label Studio."""

from typing import Annotated

import typer

from connector.commands.options import DEFAULT_WORKSPACE, Audit, Groups, Lists, ReviewedFiles, WorkspaceFolder
from connector.studio.options import ServerOptions
from connector.terminal.console import counted, progress_bar, say
from spanmend.corpus.options import ReadOptions
from spanmend.detect.options import DetectOptions
from spanmend.errors import SpanmendError
from spanmend.rank.options import RankOptions
from spanmend.review.options import ReviewOptions


def push(
    files: ReviewedFiles = None,
    limit: Annotated[int | None, typer.Option(min=0, metavar="N", help="Have the best N sentences open.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Push every sentence, not only the flagged.")] = False,
    project: Annotated[int | None, typer.Option(metavar="ID", help="Use this existing project.")] = None,
    groups: Groups = False,
    lists: Lists = False,
    audit: Audit = 0.0,
    workspace: WorkspaceFolder = DEFAULT_WORKSPACE,
    *,
    team: ReviewOptions,
    server: ServerOptions,
    reading: ReadOptions,
    detecting: DetectOptions,
    ranking: RankOptions,
) -> None:
    """Send suspicious sentences to Label Studio, with their spans, fixes and reasons."""
    from connector import steps
    from connector.backend.link import backend_secret, offer_backend
    from connector.consulting import consult
    from connector.opening import open_review
    from connector.planning import Planning, search_options
    from connector.status_report import keep_status
    from connector.studio.access import beside_project, reach
    from connector.terminal.summaries import report_intake

    if everything and limit is not None:
        raise SpanmendError("Give --all or --limit, not both.")
    with (
        open_review(workspace, files, reading, team, refresh=True) as review,
        review.workspace.exclusive(),
        reach(review.workspace, beside_project(review, server)) as access,
    ):
        detecting, ranking = search_options(review, detecting, ranking, going_on=not files)
        planner = Planning(detecting, ranking, groups, lists, audit).announced(review)
        with progress_bar() as progress:
            planner.learn()  # so that no opinion is sought on what has been reviewed
            consult(planner.queue, progress)
            studio = access.ready(progress)
            pushed = steps.push(planner, studio, limit=limit, everything=everything, project=project, progress=progress)
        report_intake(review, pushed.pulled.intake, pushed.pulled.notices)
        if pushed.link:
            print(f"Review       {pushed.link}  ({counted(pushed.sent, 'new task')})")
        if not pushed.link:
            say("Nothing was pushed. To review more than the flagged sentences, give --limit N or --all.")
        elif access.embedded:
            say("The embedded Label Studio runs only as long as a command does. `spanmend review` keeps it open.")
        keep_status(review)
        if server.backend_url and pushed.project:
            secret = backend_secret(workspace)
            if refusal := offer_backend(studio, pushed.project, server.backend_url, secret):
                say(refusal)
