from typing import Annotated

import typer

from connector.commands.options import DEFAULT_WORKSPACE, AsJson, WorkspaceFolder
from connector.studio.options import ServerOptions
from connector.terminal.console import print_json, progress_bar, say


def invite(
    email: Annotated[
        str | None, typer.Argument(metavar="[EMAIL]", help="Make this colleague's account now, with a random password.")
    ] = None,
    workspace: WorkspaceFolder = DEFAULT_WORKSPACE,
    as_json: AsJson = False,
    *,
    server: ServerOptions,
) -> None:
    """Print the sign-up link for colleagues, or make an account for one."""
    from connector.embedded import running_server
    from connector.studio.access import reach_without_review
    from connector.studio.accounts import create_account, sign_up_link
    from spanmend.review.record.workspace import Workspace

    if not server.url:
        Workspace(workspace).close()  # refuses a folder that holds no review, where an account would be of no use
    with reach_without_review(workspace, server) as access:
        with progress_bar() as progress:
            studio = access.ready(progress)
        embedded = running_server(workspace / "server")
        details = create_account(studio, email)._asdict() if email else {"link": sign_up_link(studio)}
    if as_json:
        print_json(details)
    elif email:
        print("Log in at {link}\nEmail     {email}\nPassword  {password}".format(**details))
    else:
        print(details["link"])
    if access.embedded:
        say("The link works while `spanmend review` runs.")
    if embedded and embedded.public_url == embedded.url == studio.url:
        say("Only this machine can open it. To share the embedded server, run `spanmend review --host ADDRESS`.")
