"""`spanmend scan`: ranked findings, with no server."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from connector.commands.options import DEFAULT_WORKSPACE, AsJson, Files, WorkspaceFolder
from connector.terminal.console import counted, print_json, progress_bar, say
from spanmend.corpus.options import ReadOptions
from spanmend.detect.options import DetectOptions
from spanmend.errors import SpanmendError
from spanmend.progress import Progress
from spanmend.rank.options import RankOptions

if TYPE_CHECKING:
    from spanmend.corpus.model import Corpus
    from spanmend.rank.candidate import Candidate
    from spanmend.rank.queue import ReviewQueue
    from spanmend.rank.scanning import Scan
    from spanmend.review.settled import Settled

Format = Literal["text", "json", "github", "sarif"]


def scan(
    files: Files,
    limit: Annotated[int | None, typer.Option(metavar="N", min=0, help="Print only the best N.")] = None,
    since: Annotated[
        str | None,
        typer.Option(
            metavar="PATH_OR_REVISION", help="Only sentences that are new or changed since this copy or commit."
        ),
    ] = None,
    fail_above: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Exit with status 1 if more than N sentences are flagged.")
    ] = None,
    verdicts: Annotated[bool, typer.Option(help="Honour the verdicts of the review in the workspace.")] = True,
    style: Annotated[
        Format, typer.Option("--format", case_sensitive=False, help="github and sarif annotate a pull request.")
    ] = "text",
    as_json: AsJson = False,
    workspace: WorkspaceFolder = DEFAULT_WORKSPACE,
    *,
    reading: ReadOptions,
    detecting: DetectOptions,
    ranking: RankOptions,
) -> None:
    """List the sentences that are likely wrong, best first, each with its reasons and its fix."""
    from spanmend.corpus.comparing.revisions import changed_since
    from spanmend.corpus.reading import read_corpus

    with progress_bar() as progress:
        others = [workspace, *ranking.reference, *ranking.predictions, *([Path(since)] if since else [])]
        corpus = read_corpus(files, reading, exclude=others, progress=progress)
        _describe(corpus, detecting)
        wanted = set(range(len(corpus.sentences))) if since is None else changed_since(corpus, since, reading)
        candidates: list[Candidate] = []
        flagged = known_wrong = 0
        if wanted:  # a commit that leaves the corpus alone waits for no scan
            from connector.result_folders import opinion_cache
            from spanmend.rank.scanning import Scan

            settled = _settled(corpus, workspace, progress) if verdicts else None
            cache = opinion_cache(workspace, ranking)
            scanned = Scan(settled.corpus if settled else corpus, detecting, ranking, reading, cache, progress)
            queue = _queue(scanned, settled, wanted, progress)
            progress("Choosing fixes", 0)
            candidates, flagged = queue.best(limit, flagged_only=True), int(queue.flagged.sum())
            if settled:
                corpus = settled.corrected
                # Whoever else checks this change has no workspace, and will find those mistakes in it.
                known_wrong = len(settled.unapplied & wanted) if since is not None else 0
    fails = fail_above is not None and flagged + known_wrong > fail_above
    _print(corpus, candidates, "json" if as_json else style, fails=fails)
    among = counted(len(wanted), "sentence" if since is None else "new or changed sentence")
    say(f"Flagged {flagged:,} of {among}.")
    if fails:
        subject = f"With the {known_wrong:,} whose corrections are not written, that" if known_wrong else "That"
        say(f"{subject} is more than the {fail_above:,} that --fail-above allows.")
        raise typer.Exit(1)


def _queue(scanned: Scan, settled: Settled | None, wanted: set[int], progress: Progress) -> ReviewQueue:
    """It knows the review's verdicts and all opinions, and hands out only the `wanted` sentences."""
    from connector.consulting import consult
    from spanmend.rank.queue import ReviewQueue

    queue = ReviewQueue(scanned, progress=progress)
    if settled:
        queue.learn(settled.outcomes)
    queue.leave_out(set(range(len(scanned.corpus.sentences))) - wanted)
    consult(queue, progress)
    return queue


def _settled(corpus: Corpus, workspace: Path, progress: Progress) -> Settled | None:
    """What the review in the workspace has to say about this corpus, if there is one."""
    if not any(workspace.glob("*.sqlite")):  # before the imports, which take longer than a small scan
        return None
    from spanmend.review.session import Review
    from spanmend.review.settled import settled_in

    try:
        with Review.open(workspace, progress=progress, read_only=True) as review:
            settled = settled_in(review, corpus)
    except SpanmendError as error:
        say(f"The review in {workspace} is left out: {error}")
        return None
    if settled.outcomes:
        judged = counted(len(settled.outcomes), "sentence")
        say(f"Honouring the verdicts on {judged} in {workspace}. --no-verdicts ignores them.")
    if settled.unapplied:
        corrected = counted(len(settled.unapplied), "sentence")
        say(
            f"The review has corrected {corrected} that these files still have as before. `spanmend apply` writes them."
        )
    return settled


def _print(corpus: Corpus, candidates: list[Candidate], style: Format, *, fails: bool) -> None:
    from connector.terminal.annotations import github_command, sarif_log
    from spanmend.rank.listing import as_record, as_text

    if style == "sarif":
        print_json(sarif_log(corpus, candidates, "error" if fails else "warning"))
        return
    for candidate in candidates:
        if style == "json":
            print_json(as_record(corpus, candidate))
        elif style == "github":
            print(github_command(corpus, candidate, "error" if fails else "warning"))
        else:
            print(as_text(corpus, candidate), end="\n\n")


def _describe(corpus: Corpus, detecting: DetectOptions) -> None:
    """Say what was guessed: each file's role, and the profile that the rules follow."""
    from spanmend.detect.profiles import choose_profile

    for role in ("train", "dev", "test"):
        names = [file.name for file in corpus.files if file.role == role]
        if names:
            say(f"{role}: {', '.join(names) if len(names) <= 5 else counted(len(names), 'file')}")
    if corpus.layer_kind != "tags":
        say(choose_profile(corpus, detecting).describe(detecting.skip_rule))
