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
    from connector.studio.accounts import invite_colleague, sign_up_link
    from spanmend.review.record.workspace import DATABASE, Workspace

    workspace_id = None
    if not server.url or (workspace / DATABASE).exists():
        with Workspace(workspace) as opened:  # refuses a folder with no review, where an account would be of no use
            workspace_id = opened.identity
    with reach_without_review(workspace, server) as access:
        with progress_bar() as progress:
            studio = access.ready(progress)
        embedded = running_server(workspace / "server")
        login = invite_colleague(studio, email, workspace_id) if email else None
        link = login.link if login else sign_up_link(studio, workspace_id)
    if as_json:
        print_json(login._asdict() if login else {"link": link})
    elif login:
        print(f"Log in at {link}\nEmail     {login.email}\nPassword  {login.password or '(unchanged)'}")
    else:
        print(link)
    if login and "#" in link:
        say("That link signs them in once, within a week. For a fresh one, invite them again.")
    if access.embedded:
        say("The link works while `spanmend review` runs.")
    if embedded and embedded.public_url == embedded.url == studio.url:
        say("Only this machine can open it. To share the embedded server, run `spanmend review --host ADDRESS`.")
