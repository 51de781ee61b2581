"""`spanmend pull`: verdicts from Label Studio into the workspace."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from connector.commands.options import DEFAULT_WORKSPACE, ReviewedFiles, WorkspaceFolder
from connector.studio.options import ServerOptions
from connector.terminal import counted, progress_bar, say
from spanmend.corpus.options import ReadOptions
from spanmend.review.options import ReviewOptions

if TYPE_CHECKING:
    from connector.foreign.plan import Plan
    from spanmend.review.session import Review


def pull(
    files: ReviewedFiles = None,
    export: Annotated[Path | None, typer.Option(metavar="FILE", help="Read a downloaded JSON export.")] = None,
    project: Annotated[int | None, typer.Option(metavar="ID", help="Take another NER project's annotations.")] = None,
    append: Annotated[bool, typer.Option("--append", help="Add that project's new sentences to the corpus.")] = False,
    preview: Annotated[bool, typer.Option("--preview", help="Show that project's changes; save none of them.")] = False,
    workspace: WorkspaceFolder = DEFAULT_WORKSPACE,
    *,
    team: ReviewOptions,
    server: ServerOptions,
    reading: ReadOptions,
) -> None:
    """Save the reviewers' verdicts in the workspace. No corpus file changes until `apply`."""
    from connector import steps
    from connector.foreign.plan import Plan
    from connector.opening import open_review
    from connector.studio.access import connect
    from connector.summaries import report_problems, report_progress, report_unresolved

    with open_review(workspace, files, reading, team) as review, review.workspace.exclusive():
        own = {stored["id"] for stored in review.workspace.recall("projects", {}).values()}
        if export:
            result = steps.pull_export(review, export)
        elif project is None or project in own:
            with connect(workspace, server) as studio, progress_bar() as progress:
                result = steps.pull(review, studio, progress)
        else:
            from connector.foreign.planning import plan_project

            with connect(workspace, server) as studio, progress_bar() as progress:
                result = plan_project(review.original, studio, project, progress)
        if isinstance(result, Plan):
            _take_plan(review, result, append=append, preview=preview)
        else:
            report_problems(review, result)
            retracted = f", {result.retractions:,} retracted" if result.retractions else ""
            print(f"Pulled {counted(len(result.verdicts), 'verdict')}{retracted}.")
        report_unresolved(review)
        report_progress(review)


def _take_plan(review: "Review", plan: "Plan", *, append: bool, preview: bool) -> None:
    from connector.foreign.printing import print_plan
    from connector.foreign.recording import record_plan
    from spanmend.review.applying import append_sentences

    print_plan(plan, review.original)
    if preview:
        return
    if append and plan.new:
        file = append_sentences(review, [new.sentence for new in plan.new])
        say(f"`spanmend apply` will add {counted(len(plan.new), 'sentence')} to {file.name}.")
    elif plan.new:
        say("To add the new sentences to the corpus, pull again with --append.")
    record_plan(review, plan)
