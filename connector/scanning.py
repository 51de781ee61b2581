"""From an open review to the planner that chooses its tasks."""

import json
import os
from dataclasses import asdict

from pydantic import Field, JsonValue, TypeAdapter

from connector.settings import SETTINGS_FILE
from connector.terminal.console import progress_bar, say
from connector.terminal.summaries import report_corpus
from spanmend.detect.mentions import surprising_pairs
from spanmend.detect.options import DetectOptions
from spanmend.detect.profiles import choose_profile
from spanmend.errors import SpanmendError
from spanmend.rank.options import RankOptions
from spanmend.rank.queue import ReviewQueue
from spanmend.review.planning.planner import Planner
from spanmend.review.record.database import Remembered
from spanmend.review.session import Review


class Search(Remembered):
    """The flags of the last `review` or `push` that chose detectors and evidence, by their fields' names."""

    stored_as = "search"
    flags: dict[str, JsonValue] = Field(default_factory=dict)


def search_options(
    review: Review, detecting: DetectOptions, ranking: RankOptions, *, going_on: bool
) -> tuple[DetectOptions, RankOptions]:
    """A command that names no file goes on as before, so what it leaves out comes from the one before it."""
    stored = review.workspace.database.recall(Search).flags if going_on else {}
    given = {name: value for name, value in (asdict(detecting) | asdict(ranking)).items() if value}
    if kept := [f"--{name.replace('_', '-')}" for name in stored if name not in given]:
        say(f"Going on with the earlier {', '.join(kept)}. Name the corpus again to start without.")
    own = {name: value for name, value in given.items() if value != SETTINGS_FILE}
    review.workspace.database.remember(Search(flags=stored | json.loads(json.dumps(own, default=os.path.abspath))))
    return TypeAdapter(DetectOptions).validate_python(stored | given), TypeAdapter(RankOptions).validate_python(
        stored | given
    )


def make_planner(
    review: Review, detecting: DetectOptions, ranking: RankOptions, *, groups: bool, lists: bool, audit: float
) -> Planner:
    """Scan the corpus, or take the scan from the workspace if nothing has changed."""
    report_corpus(review)
    lists = lists or any(task.kind == "list" for task in review.tasks.values())  # ticked pairs must still come back
    if not review.types:
        raise SpanmendError(
            "The corpus has no mentions. Check it with `spanmend check`, or name types with --extra-type."
        )
    say(choose_profile(review.original, detecting).describe())
    cache = review.workspace.folder / "cache"
    with progress_bar() as progress:
        queue = ReviewQueue.scan(
            review.original, detecting, ranking, reading=review.originals.reading, cache=cache, progress=progress
        )
        pairs = surprising_pairs(review.original, detecting) if lists else []
    return Planner(review, queue, grouped=groups, pairs=pairs, audit=audit)
