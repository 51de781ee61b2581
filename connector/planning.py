"""From an open review to the planner that chooses its tasks."""

import json
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from pydantic import Field, JsonValue, TypeAdapter

from connector.settings import SETTINGS_FILE
from connector.terminal.console import progress_bar, say
from connector.terminal.summaries import report_corpus
from spanmend.corpus.files.remote import as_address
from spanmend.detect.mentions import frequent_pairs, surprising_pairs
from spanmend.detect.options import DetectOptions
from spanmend.detect.profiles import choose_profile
from spanmend.detect.selection import DISAGREES, FRAGMENTS, TAGGER, VARIATION
from spanmend.errors import SpanmendError
from spanmend.opinions.sources.endpoint import Endpoint
from spanmend.progress import Progress, silent
from spanmend.rank.options import RankOptions
from spanmend.rank.queue import ReviewQueue
from spanmend.rank.scanning import Scan
from spanmend.review.planning.planner import Planner
from spanmend.review.record.database import Remembered
from spanmend.review.session import Review

_PROVISIONAL_TOKENS = 200_000
_QUICK_DETECTORS = ("rules", "mentions", "malformed", "edges", FRAGMENTS, VARIATION)


class Search(Remembered):
    """The flags of the last `review` or `push` that chose detectors and evidence, by their fields' names."""

    stored_as = "search"
    flags: dict[str, JsonValue] = Field(default_factory=dict)


def search_options(
    review: Review, detecting: DetectOptions, ranking: RankOptions, *, going_on: bool
) -> tuple[DetectOptions, RankOptions]:
    """A command that names no file goes on as before, so what it leaves out comes from the one before it."""
    stored = review.workspace.database.recall(Search).flags if going_on else {}
    if review.workspace.is_foreign and ("http" in json.dumps(stored).lower() or {"model", "guidelines"} & {*stored}):
        # It may name a server that should get no token and no text, a model that runs code, or a private file.
        stored = {}
        review.workspace.database.remember(Search())
    given = {
        name: value for name, value in (asdict(detecting) | asdict(ranking)).items() if value or type(value) is int
    }
    if kept := [f"--{name.replace('_', '-')}" for name in stored if name not in given]:
        say(f"Going on with the earlier {', '.join(kept)}. Name the corpus again to start without.")
    own = {name: value for name, value in given.items() if value != SETTINGS_FILE}
    if ranking.ask:
        Endpoint(ranking.ask, None)  # an address with a key in it is refused before it is stored
    review.workspace.database.remember(Search(flags=stored | json.loads(json.dumps(own, default=_lasting))))
    return TypeAdapter(DetectOptions).validate_python(stored | given), TypeAdapter(RankOptions).validate_python(
        stored | given
    )


def _lasting(path: Path) -> str:
    return as_address(path) or os.path.abspath(path)  # noqa: PTH100 (a link keeps its own name)


@dataclass(frozen=True)
class Planning:
    """How a command was told to choose its tasks."""

    detecting: DetectOptions
    ranking: RankOptions
    groups: bool
    lists: bool
    audit: float

    def announced(self, review: Review) -> Planner:
        """The planner, after a word on what is ranked, and with a progress bar."""
        self.announce(review)
        with progress_bar() as progress:
            return self.planner(review, progress)

    def announce(self, review: Review) -> None:
        report_corpus(review)
        if not review.types:
            raise SpanmendError(
                "The corpus has no mentions. Check it with `spanmend check`, or name types with --extra-type."
            )
        if review.original.layer_kind != "tags":
            say(choose_profile(review.original, self.detecting).describe(self.detecting.skip_rule))

    def planner(self, review: Review, progress: Progress = silent) -> Planner:
        """Scan the corpus, or take the scan from the workspace if nothing has changed. No slow opinion is sought."""
        return self.deferred(review, progress)()

    def provisional(self, review: Review) -> Planner | None:
        """Ready in a second or two, whatever the corpus's size: the quick detectors, on its beginning."""
        chosen = [name for name in self.detecting.named() if name not in (TAGGER, DISAGREES)] or _QUICK_DETECTORS
        detecting = replace(self.detecting, detector=tuple(chosen))
        beginning = review.resolution.baseline().beginning(_PROVISIONAL_TOKENS)
        try:
            scan = Scan(beginning, detecting, RankOptions(guidelines=self.ranking.guidelines))
        except SpanmendError:  # an option may name a type that the beginning lacks
            return None
        return Planner(review, ReviewQueue(scan), grouped=self.groups)

    def deferred(self, review: Review, progress: Progress = silent) -> Callable[[], Planner]:
        """The review is read now. The slow work is done when the result is called, which any thread may do."""
        corpus = review.resolution.baseline()
        reading, cache = review.originals.reading, review.workspace.folder / "cache"
        # Pairs that were ticked in an earlier list must still come back.
        earlier = [task.lists_frequent_pairs for task in review.tasks.values() if task.kind == "list"]
        lists_frequent = (self.groups and corpus.layer_kind != "tags") or self.lists or any(earlier)
        lists_surprising = self.lists or not all(earlier)

        def plan() -> Planner:
            queue = ReviewQueue(Scan(corpus, self.detecting, self.ranking, reading, cache, progress), progress=progress)
            pairs = frequent_pairs(corpus) if lists_frequent else []
            pairs += surprising_pairs(corpus, self.detecting) if lists_surprising else []
            return Planner(review, queue, grouped=self.groups, pairs=pairs, audit=self.audit)

        return plan
