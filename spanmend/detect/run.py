"""Running the chosen detectors over a corpus."""

from spanmend.corpus.model import Corpus
from spanmend.corpus.table.tokens import TokenTable
from spanmend.detect.edges import EDGES, find_bad_edges
from spanmend.detect.finding import Finding
from spanmend.detect.malformed import find_malformed
from spanmend.detect.misaligned import find_misaligned, shifted_sentences
from spanmend.detect.odd_pairs import find_odd_pairs
from spanmend.detect.options import DetectOptions
from spanmend.detect.rare_types import find_rare_types
from spanmend.detect.rules import RuleSet
from spanmend.detect.selection import HARDEVAL, MENTION_LISTS
from spanmend.detect.surprises import Surprises
from spanmend.progress import Progress, silent

_STEP = "Looking for suspicious mentions"


def detect(
    corpus: Corpus,
    options: DetectOptions = DetectOptions(),
    reference: Corpus | None = None,
    progress: Progress = silent,
    table: TokenTable | None = None,
) -> list[Finding]:
    """Every finding, by sentence, and within one the most confident first. A reference only gives evidence.

    `table` is that of the corpus and the reference, if the caller has it already.
    """
    progress(_STEP, 0)
    rules = RuleSet.for_corpus(corpus, options, reference)
    chosen = rules.detectors
    findings = [
        finding for number, sentence in enumerate(corpus.sentences) for finding in rules.check(sentence, number)
    ]
    progress(_STEP, 0.4)
    table = table or TokenTable.of(corpus, reference)
    if not chosen.isdisjoint(MENTION_LISTS):
        suggested = {(finding.sentence, finding.fix) for finding in findings}
        odd = find_odd_pairs(table, len(corpus.sentences), rules, chosen)
        findings += (finding for finding in odd if (finding.sentence, finding.fix) not in suggested)
    progress(_STEP, 0.6)
    if not chosen.isdisjoint(HARDEVAL):
        findings += Surprises(corpus, table, strict=options.strict).findings(chosen)
    if "rare-type" in chosen or options.rare_type:
        findings += find_rare_types(corpus, options)
    if "malformed" in chosen:
        findings += find_malformed(corpus)
    if EDGES in chosen:
        findings += find_bad_edges(corpus)
    if "misaligned" in chosen:
        slips = list(find_misaligned(corpus, table))
        shifted = shifted_sentences(slips)
        findings = [*slips, *(finding for finding in findings if finding.sentence not in shifted)]
    progress(_STEP, 1)
    return sorted(findings, key=lambda finding: (finding.sentence, -finding.confidence))
