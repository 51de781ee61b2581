"""`spanmend scan`: ranked findings, with no server."""

from typing import TYPE_CHECKING, Annotated

import typer

from connector.commands.options import DEFAULT_WORKSPACE, AsJson, Files, WorkspaceFolder
from connector.terminal.console import counted, print_json, progress_bar, say
from spanmend.corpus.options import ReadOptions
from spanmend.detect.options import DetectOptions
from spanmend.rank.options import RankOptions

if TYPE_CHECKING:
    from spanmend.corpus.model import Corpus


def scan(
    files: Files,
    limit: Annotated[int | None, typer.Option(metavar="N", min=0, help="Print only the best N.")] = None,
    fail_above: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Exit with status 1 if more than N sentences are flagged.")
    ] = None,
    as_json: AsJson = False,
    workspace: WorkspaceFolder = DEFAULT_WORKSPACE,
    *,
    reading: ReadOptions,
    detecting: DetectOptions,
    ranking: RankOptions,
) -> None:
    """List the sentences that are likely wrong, best first, each with its reasons and its fix."""
    from connector.consulting import consult
    from connector.result_folders import opinion_cache
    from spanmend.corpus.reading import read_corpus
    from spanmend.rank.listing import as_record, as_text
    from spanmend.rank.queue import ReviewQueue
    from spanmend.rank.scanning import Scan

    with progress_bar() as progress:
        corpus = read_corpus(
            files, reading, exclude=[workspace, *ranking.reference, *ranking.predictions], progress=progress
        )
        _describe(corpus, detecting)
        scanned = Scan(corpus, detecting, ranking, reading, opinion_cache(workspace, ranking), progress)
        consult(queue := ReviewQueue(scanned, progress=progress), progress)
        progress("Choosing fixes", 0)
        candidates = queue.best(limit, flagged_only=True)
    for candidate in candidates:
        if as_json:
            print_json(as_record(corpus, candidate))
        else:
            print(as_text(corpus, candidate), end="\n\n")
    flagged = int(queue.flagged.sum())
    say(f"Flagged {flagged:,} of {counted(len(corpus.sentences), 'sentence')}.")
    if fail_above is not None and flagged > fail_above:
        say(f"That is more than the {fail_above:,} that --fail-above allows.")
        raise typer.Exit(1)


def _describe(corpus: Corpus, detecting: DetectOptions) -> None:
    """Say what was guessed: each file's role, and the profile that the rules follow."""
    from spanmend.detect.profiles import choose_profile

    for role in ("train", "dev", "test"):
        names = [file.name for file in corpus.files if file.role == role]
        if names:
            say(f"{role}: {', '.join(names) if len(names) <= 5 else counted(len(names), 'file')}")
    say(choose_profile(corpus, detecting).describe(detecting.skip_rule))
