"""`spanmend withdraw`: verdicts out of the reckoning."""

from typing import Annotated

import typer

from connector.commands.options import DEFAULT_WORKSPACE, WorkspaceFolder
from connector.terminal import counted


def withdraw(
    reviewer: Annotated[str | None, typer.Option(metavar="EMAIL", help="This reviewer's verdicts.")] = None,
    task: Annotated[
        str | None, typer.Option(metavar="ID", help="This task's: its id in Label Studio, or its key.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Put them back.")] = False,
    workspace: WorkspaceFolder = DEFAULT_WORKSPACE,
) -> None:
    """Stop counting one reviewer's verdicts, or one task's. The log keeps them, and their sentences are asked again."""
    from connector.opening import open_review
    from connector.summaries import report_progress

    with open_review(workspace) as review:
        verdicts = review.withdraw(reviewer=reviewer, task=task, undo=undo)
        done = "Put back" if undo else "Withdrew"
        print(f"{done} {counted(len(verdicts), 'verdict')}. `spanmend apply` writes the corpus anew.")
        report_progress(review)
