"""`spanmend review`: the main job."""

from typing import Annotated

import typer

from connector.commands.apply import write_corrected
from connector.commands.options import (
    DEFAULT_OUTPUT,
    DEFAULT_WORKSPACE,
    Audit,
    Groups,
    Lists,
    OutputFolder,
    ReviewedFiles,
    WorkspaceFolder,
)
from connector.studio.options import ServerOptions
from spanmend.corpus.options import ReadOptions
from spanmend.detect.options import DetectOptions
from spanmend.rank.options import RankOptions
from spanmend.review.options import ReviewOptions


def review(
    files: ReviewedFiles = None,
    output: OutputFolder = DEFAULT_OUTPUT,
    groups: Groups = True,
    lists: Lists = False,
    audit: Audit = 0.05,
    browser: Annotated[bool, typer.Option(help="Open the review in a web browser.")] = True,
    workspace: WorkspaceFolder = DEFAULT_WORKSPACE,
    *,
    team: ReviewOptions,
    server: ServerOptions,
    reading: ReadOptions,
    detecting: DetectOptions,
    ranking: RankOptions,
) -> None:
    """Scan a corpus and review it in Label Studio. Ctrl-C writes the corrected copy; run again to go on."""
    from connector.hosting import host_review
    from connector.opening import open_review
    from connector.planning import Planning, search_options
    from connector.studio.access import beside_project, reach
    from spanmend.corpus.writing import copy_paths

    with open_review(workspace, files, reading, team, refresh=True) as opened, opened.workspace.exclusive():
        copy_paths(opened.original, output)  # refused now, not after an afternoon of work
        with reach(opened.workspace, beside_project(opened, server)) as access:
            detecting, ranking = search_options(opened, detecting, ranking, going_on=not files)
            planning = Planning(detecting, ranking, groups, lists, audit)
            host_review(opened, planning, access, server.backend_url, browser=browser)
        write_corrected(workspace, output, statistics=True)
