"""`spanmend withdraw`: verdicts out of the reckoning, and back in."""

from typing import Annotated

import typer

from connector.commands.options import DEFAULT_WORKSPACE, WorkspaceFolder
from connector.terminal.console import counted


def withdraw(
    reviewer: Annotated[str | None, typer.Option(metavar="EMAIL", help="This reviewer's verdicts.")] = None,
    task: Annotated[
        str | None, typer.Option(metavar="ID", help="This task's: its id in Label Studio, or its key in `log`.")
    ] = None,
    missing: Annotated[
        bool, typer.Option("--missing", help="Those that vanished from the server, not by their author's hand.")
    ] = False,
    retracted: Annotated[
        bool, typer.Option("--retracted", help="With --undo: those that their authors deleted.")
    ] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Put them back.")] = False,
    workspace: WorkspaceFolder = DEFAULT_WORKSPACE,
) -> None:
    """Stop counting one reviewer's verdicts, or one task's. The log keeps them, and their sentences are asked again."""
    from connector.opening import open_review
    from connector.terminal.summaries import report_progress
    from spanmend.review import withdrawing

    with open_review(workspace) as review:
        act, done = (withdrawing.put_back, "Put back") if undo else (withdrawing.withdraw, "Withdrew")
        verdicts = act(review, withdrawing.Selection(reviewer, task, missing, retracted))
        print(f"{done} {counted(len(verdicts), 'verdict')}. `spanmend apply` writes the corpus anew.")
        report_progress(review)
