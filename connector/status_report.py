"""Where a review stands, as `status` reports it.

Working that out means reading the whole corpus and every task. So for a large corpus, the commands that have just
done so leave the result in the workspace's cache, under a key made from everything that it depends on.
"""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from connector.studio.ledger import Ledger
from connector.terminal.tables import records
from spanmend.cache import CacheEntry, packed, unpacked
from spanmend.corpus.limits import LARGE_CORPUS_TOKENS
from spanmend.review.originals.versions import Files
from spanmend.review.record.workspace import Workspace

if TYPE_CHECKING:
    from spanmend.review.session import Review

TABLES = ("reviewers", "detectors", "opinions", "conflicts", "stale", "missing", "annotators")


def status_of(folder: Path) -> dict[str, Any]:
    """Figures, and each of TABLES as a list of rows."""
    with Workspace(folder, read_only=True) as workspace:
        server = Ledger(workspace.database).bound
        projects = {name: project.id for name, project in server.projects.items()} if server else {}
        if stored := _entry(workspace).load():
            return {"projects": projects, **unpacked(stored["status"])}

    from connector.opening import open_review

    with open_review(folder, read_only=True) as review:
        return {"projects": projects, **_worked_out(review)}


def keep_status(review: Review) -> None:
    """For the next `status`, if that would otherwise take long."""
    if review.original.token_count >= LARGE_CORPUS_TOKENS and not review.workspace.read_only:
        review.log.catch_up()
        entry = _entry(review.workspace)
        if entry.load() is None and _is_up_to_date(review):
            entry.save({"status": packed(_worked_out(review))})


def _is_up_to_date(review: Review) -> bool:
    """Not if a file was edited, or another command wrote to the workspace, after this review was opened."""
    return review.originals.is_as_loaded() and review.workspace.sizes == (len(review.tasks), len(review.log.entries))


def _entry(workspace: Workspace) -> CacheEntry:
    def inputs() -> Iterator[str | bytes]:
        facts = workspace.database.read("SELECT value FROM facts ORDER BY name")
        yield json.dumps([version("spanmend"), workspace.sizes, facts])
        for tracked in workspace.database.recall(Files).tracked:
            path = workspace.folder / tracked.path
            for source in (path, path.with_suffix(".txt")):  # brat keeps its text beside the labels
                with suppress(OSError):
                    yield source.read_bytes()

    return CacheEntry(workspace.folder / "cache", "status", inputs())


def _worked_out(review: Review) -> dict[str, Any]:
    from spanmend.review.summary import summarize

    summary, resolution = summarize(review), review.resolution
    waiting = (ballot.task for ballot in resolution.ballots if ballot.open and not review.is_stale(ballot.task))
    return {
        "sentences": len(review.original.sentences),
        "reviewed_sentences": len(resolution.reviewed),
        "changed_sentences": len(resolution.changes),
        "appended_sentences": len(resolution.additions),
        "set_aside_sentences": summary.set_aside["sentence"].nunique(),
        "verdicts": review.verdict_count,
        "decided_tasks": sum(ballot.decided for ballot in resolution.ballots),
        "open_tasks": dict(Counter(task.kind for task in waiting)),
        "asked_again": sum(task.replaces is not None for task in review.tasks.values()),
        "agreement": summary.agreement and summary.agreement._asdict(),
        "remaining": summary.remaining and summary.remaining._asdict(),
        "next_hundred": summary.next_hundred,
        **{name: records(getattr(summary, name)) for name in TABLES},
    }
