"""Running the chosen detectors over a corpus."""

from collections import defaultdict
from collections.abc import Iterable

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Corpus
from spanmend.corpus.table.tokens import TokenTable
from spanmend.detect.detectors.edges import EDGES, find_bad_edges
from spanmend.detect.detectors.fragments import find_fragments
from spanmend.detect.detectors.malformed import find_malformed
from spanmend.detect.detectors.misaligned import find_misaligned, shifted_sentences
from spanmend.detect.detectors.nesting import find_odd_nesting
from spanmend.detect.detectors.odd_pairs import find_odd_pairs
from spanmend.detect.detectors.rare_types import find_rare_types
from spanmend.detect.detectors.surprises import SurprisingTokens
from spanmend.detect.detectors.variation_ngrams import find_variation
from spanmend.detect.finding import Finding
from spanmend.detect.options import DetectOptions
from spanmend.detect.rules import RuleSet
from spanmend.detect.selection import FRAGMENTS, HARDEVAL, MENTION_LISTS, NESTING, VARIATION
from spanmend.progress import Progress, silent

_STEP = "Looking for suspicious labels"
_SURE_FRAGMENTS = 0.8


def detect(
    corpus: Corpus,
    options: DetectOptions = DetectOptions(),
    reference: Corpus | None = None,
    progress: Progress = silent,
    table: TokenTable | None = None,
    rules: RuleSet | None = None,
) -> list[Finding]:
    """Every finding, by sentence, and within one the most confident first. A reference only gives evidence.

    `table` and `rules` are those of the corpus and the reference, if the caller has them already.
    """
    progress(_STEP, 0)
    rules = rules or RuleSet.for_corpus(corpus, options, reference)
    chosen = rules.detectors
    table = table or TokenTable.of(corpus, reference)
    if table.has_tags:  # all others are about mentions
        return _in_order(find_variation(table, len(corpus.sentences)) if VARIATION in chosen else ())

    findings = [
        finding for number, sentence in enumerate(corpus.sentences) for finding in rules.check(sentence, number)
    ]
    progress(_STEP, 0.4)
    if FRAGMENTS in chosen:
        findings = _with_fragments(findings, find_fragments(table.sentences, len(corpus.sentences), rules))
    if not chosen.isdisjoint(MENTION_LISTS):
        suggested = {(finding.sentence, finding.fix) for finding in findings}
        odd = find_odd_pairs(table, len(corpus.sentences), rules, chosen)
        findings += (finding for finding in odd if (finding.sentence, finding.fix) not in suggested)
    progress(_STEP, 0.6)
    if not chosen.isdisjoint(HARDEVAL):
        findings += SurprisingTokens(corpus, table, strict=options.strict).findings(chosen)
    if "rare-type" in chosen or options.rare_type:
        findings += find_rare_types(corpus, options)
    if "malformed" in chosen:
        findings += find_malformed(corpus)
    if EDGES in chosen:
        findings += find_bad_edges(corpus)
    if NESTING in chosen:
        findings += find_odd_nesting(corpus)
    if table.has_inner_mentions:  # most detectors have seen only the outermost
        findings = [
            one for one in findings if (one.fix or Edit()).fits(corpus.sentences[one.sentence].spans, nests=True)
        ]
    if "misaligned" in chosen:
        slips = list(find_misaligned(corpus, table))
        shifted = shifted_sentences(slips)
        findings = [*slips, *(finding for finding in findings if finding.sentence not in shifted)]
    by_rules = {rule.name for rule in rules.rules}
    findings = [
        finding
        for finding in findings
        if finding.detector in by_rules or not rules.forbids(corpus.sentences[finding.sentence], finding.fix or Edit())
    ]
    progress(_STEP, 1)
    return _in_order(findings)


def _in_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: (finding.sentence, -finding.confidence))


def _with_fragments(by_rules: Iterable[Finding], fragments: Iterable[Finding]) -> list[Finding]:
    """A rule that makes the very same fix speaks for it. One that joins or mends only some of the pieces gives way."""
    by_sentence = defaultdict(list)
    for finding in by_rules:
        by_sentence[finding.sentence].append(finding)
    for whole in fragments:
        others = by_sentence[whole.sentence]
        if all(other.fix != whole.fix for other in others):
            # Only where the pieces surely belong together: a rule's fix must not be lost to a guess.
            if whole.confidence >= _SURE_FRAGMENTS:
                others[:] = [one for one in others if not _changes_only_some_pieces(one, whole)]
            others.append(whole)
    return [finding for findings in by_sentence.values() for finding in findings]


def _changes_only_some_pieces(finding: Finding, whole: Finding) -> bool:
    changed, pieces = (set((one.fix or Edit()).removed) for one in (finding, whole))
    return bool(changed) and changed < pieces
