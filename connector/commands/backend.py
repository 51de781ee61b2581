from pathlib import Path
from typing import Annotated

import typer

from connector.commands.options import DEFAULT_WORKSPACE, WorkspaceFolder
from spanmend.corpus.options import ReadOptions
from spanmend.detect.options import DetectOptions


def backend(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FILE...]",
            help="A corpus to train the tagger on, or the address of a project to learn from and attach to.",
        ),
    ] = None,
    project: Annotated[int | None, typer.Option(metavar="ID", help="Attach to this Label Studio project.")] = None,
    url: Annotated[
        str | None,
        typer.Option("--url", metavar="URL", envvar="LABEL_STUDIO_URL", help="The project's Label Studio."),
    ] = None,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where the backend listens.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="Its port; 0 takes a free one.")] = 9090,
    backend_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Where Label Studio reaches the backend, if not at that address.")
    ] = None,
    workspace: WorkspaceFolder = DEFAULT_WORKSPACE,
    *,
    reading: ReadOptions,
    detecting: DetectOptions,
) -> None:
    """Serve the ML backend for any Label Studio NER project: rule-based fixes, and a tagger's spans for raw text."""
    from connector.backend.standalone import run_backend

    run_backend(files or [], workspace, (host, port), project, url, backend_url, reading, detecting)
