"""Find the annotation errors in a named-entity corpus, review them, write the fixes back and measure them.

These names are the public library. Each is imported on first use, so that `import spanmend` costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spanmend.corpus.comparing.repeats import find_repeats as find_repeats
    from spanmend.corpus.comparing.revisions import changed_since as changed_since
    from spanmend.corpus.edits import Edit as Edit
    from spanmend.corpus.model import Corpus as Corpus
    from spanmend.corpus.model import Sentence as Sentence
    from spanmend.corpus.model import Span as Span
    from spanmend.corpus.nesting import outermost as outermost
    from spanmend.corpus.options import ReadOptions as ReadOptions
    from spanmend.corpus.reading import read_corpus as read_corpus
    from spanmend.corpus.writing import write_corpus as write_corpus
    from spanmend.detect.mentions import mention_table as mention_table
    from spanmend.detect.options import DetectOptions as DetectOptions
    from spanmend.detect.run import detect as _detect
    from spanmend.detect.search.conventions import conventions as conventions
    from spanmend.detect.search.conventions import rules_file as rules_file
    from spanmend.detect.search.occurrences import Query as Query
    from spanmend.detect.search.occurrences import find as find
    from spanmend.errors import SpanmendError as SpanmendError
    from spanmend.measure.changes import compare as compare
    from spanmend.measure.impact import ImpactOptions as ImpactOptions
    from spanmend.measure.impact import measure_impact as measure_impact
    from spanmend.measure.pairing import read_versions as read_versions
    from spanmend.measure.scoring import score as score
    from spanmend.rank.candidate import Outcome as Outcome
    from spanmend.rank.listing import candidate_table as candidate_table
    from spanmend.rank.options import RankOptions as RankOptions
    from spanmend.rank.queue import ReviewQueue as ReviewQueue
    from spanmend.review.applying import apply_review as apply_review
    from spanmend.review.options import ReviewOptions as ReviewOptions
    from spanmend.review.planning.planner import Planner as Planner
    from spanmend.review.relabelling import relabel as relabel
    from spanmend.review.session import Review as Review
    from spanmend.review.summary import summarize as summarize

    find_errors = _detect

_HOMES = {
    "Edit": "corpus.edits",
    "Corpus": "corpus.model",
    "Sentence": "corpus.model",
    "Span": "corpus.model",
    "outermost": "corpus.nesting",
    "ReadOptions": "corpus.options",
    "read_corpus": "corpus.reading",
    "find_repeats": "corpus.comparing.repeats",
    "changed_since": "corpus.comparing.revisions",
    "write_corpus": "corpus.writing",
    "mention_table": "detect.mentions",
    "conventions": "detect.search.conventions",
    "rules_file": "detect.search.conventions",
    "Query": "detect.search.occurrences",
    "find": "detect.search.occurrences",
    "DetectOptions": "detect.options",
    "find_errors": "detect.run",
    "SpanmendError": "errors",
    "compare": "measure.changes",
    "ImpactOptions": "measure.impact",
    "measure_impact": "measure.impact",
    "read_versions": "measure.pairing",
    "score": "measure.scoring",
    "Outcome": "rank.candidate",
    "candidate_table": "rank.listing",
    "RankOptions": "rank.options",
    "ReviewQueue": "rank.queue",
    "apply_review": "review.applying",
    "ReviewOptions": "review.options",
    "Planner": "review.planning.planner",
    "relabel": "review.relabelling",
    "Review": "review.session",
    "summarize": "review.summary",
}
_NAMES_AT_HOME = {"find_errors": "detect"}  # `spanmend.detect` is the subpackage


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("spanmend")
    if name not in _HOMES:
        raise AttributeError(f"module 'spanmend' has no attribute {name!r}")
    return getattr(import_module(f"spanmend.{_HOMES[name]}"), _NAMES_AT_HOME.get(name, name))


def __dir__() -> list[str]:
    return sorted(_HOMES)
