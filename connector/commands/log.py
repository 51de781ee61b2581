"""`spanmend log`: who corrected what, when and why."""

from typing import Annotated

import typer

from connector.commands.options import DEFAULT_WORKSPACE, AsJson, WorkspaceFolder
from connector.terminal.console import say
from connector.terminal.tables import Style, StyleOption, print_table


def log(
    verdicts: Annotated[bool, typer.Option("--verdicts", help="List every answer, not the corrections.")] = False,
    style: StyleOption = Style.TABLE,
    as_json: AsJson = False,
    workspace: WorkspaceFolder = DEFAULT_WORKSPACE,
) -> None:
    """List each correction with its reviewer, time, finding, error group and note."""
    from connector.opening import open_review
    from spanmend.review.summary import summarize

    with open_review(workspace, read_only=True) as review:
        table = summarize(review).verdicts if verdicts else summarize(review).corrections
    style = Style.JSON if as_json else style
    if style == Style.TABLE and table.empty:
        say("No verdict has been saved yet." if verdicts else "Nothing has been corrected yet.")
        return
    if style == Style.TABLE:  # narrower for a terminal; the other formats have it all
        table = table.drop(
            columns=["sentence", "start", "end", "reason", "kind", "seconds", "withdrawn"], errors="ignore"
        ).assign(time=table["time"].dt.strftime("%F %R UTC"))
        if "record" in table:
            table.insert(list(table.columns).index("line") + 1, "record", table.pop("record"))
    print_table(table, style)
