"""From an open review to the planner that chooses its tasks."""

from connector.summaries import report_corpus
from connector.terminal import progress_bar, say
from spanmend.detect.mentions import surprising_pairs
from spanmend.detect.options import DetectOptions
from spanmend.detect.profiles import choose_profile
from spanmend.errors import SpanmendError
from spanmend.rank.options import RankOptions
from spanmend.rank.queue import ReviewQueue
from spanmend.review.planner import Planner
from spanmend.review.session import Review


def make_planner(
    review: Review, detecting: DetectOptions, ranking: RankOptions, *, groups: bool, lists: bool, audit: float
) -> Planner:
    """Scan the corpus, or take the scan from the workspace if nothing has changed."""
    report_corpus(review)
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
