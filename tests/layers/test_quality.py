"""Reviews wasted until 80% of the wrong sentences are found, on a real treebank."""

from benchmarks.pairs import Pair
from benchmarks.ranking import until_found
from spanmend import ReviewQueue
from spanmend.rank.simulation import replay
from tests.support import SHARED, needs_shared

CLEANLAB_WASTE = 1367


@needs_shared
def test_a_treebank_takes_a_fifth_of_the_wasted_reviews_of_cleanlab():
    pair = Pair(SHARED / "corpora/layers/pos-fr-sequoia")
    _, found = until_found(replay(ReviewQueue.scan(pair.corpus), pair.reviewer()), pair, 0.8)
    assert found.count(False) < CLEANLAB_WASTE / 5
