"""The paper's <mention, type> lists, read by machine: a string's rare labelling gets its usual one as the fix."""

from bisect import bisect_left
from collections.abc import Collection, Iterator

import numpy as np

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Sentence, Spans
from spanmend.corpus.table.tokens import TokenTable
from spanmend.corpus.text.display import out_of, phrase
from spanmend.detect.detectors.minorities import minorities
from spanmend.detect.finding import ErrorGroup, Finding
from spanmend.detect.rules import RuleSet

_BEST_CONFIDENCE = {"odd-type": 0.7, "odd-span": 0.8, "odd-mention": 0.65, "overlooked": 0.8}


def find_odd_pairs(table: TokenTable, reviewed: int, rules: RuleSet, wanted: Collection[str]) -> Iterator[Finding]:
    """Findings in the first `reviewed` sentences; where odd strings overlap, the longest speaks for them."""
    odd = minorities(table)
    order = np.flatnonzero(odd.start < table.starts[reviewed])[::-1]
    start, length, example, *counts = (column[order] for column in odd)
    places, examples = table.places(start, start + length), table.places(example, example + length)
    usual_labellings: dict[tuple[int, int, int], Spans] = {}
    taken: set[tuple[int, int]] = set()
    for place, model, usual, alike, total, everywhere in zip(
        places, examples, *(column.tolist() for column in counts), strict=True
    ):
        number, first, end = place
        covered = [(number, token) for token in range(first, end)]
        if not taken.isdisjoint(covered):
            continue
        sentence = table.sentences[number]
        if model not in usual_labellings:
            usual_labellings[model] = _mended(table.sentences[model[0]], model[1], model[2], rules)
        here, elsewhere = _within(sentence, first, end), usual_labellings[model]
        fix = Edit.between(_moved(here, first), _moved(elsewhere, first))
        if fix:
            taken.update(covered)
            words = sentence.tokens[first:end]
            detector, pattern = _describe(words, here, elsewhere)
            if detector in wanted:
                # The count is of the labelling that those places have, which a rule may have mended for the fix.
                counted = _spelled(words, _within(table.sentences[model[0]], *model[1:]))
                reason = f"“{phrase(words)}” is {counted} in {out_of(usual, everywhere - 1)}"
                confidence = _BEST_CONFIDENCE[detector] * (usual / (total + 1)) ** 1.5 / alike**0.25
                group: ErrorGroup = "inconsistent" if detector == "odd-span" else "wrong"
                yield Finding(number, first, end, detector, reason, fix, round(confidence, 3), group, pattern)


def _within(sentence: Sentence, start: int, end: int) -> Spans:
    """The spans that start in a stretch of the sentence, counted from the stretch's first token."""
    spans = sentence.spans
    return _moved(spans[bisect_left(spans, (start,)) : bisect_left(spans, (end,))], -start)


def _moved(spans: Spans, by: int) -> Spans:
    return tuple(span.shifted(by) for span in spans)


def _mended(sentence: Sentence, start: int, end: int, rules: RuleSet) -> Spans:
    """A stretch's labelling once the rules have had their say: a common mistake is no model to follow."""
    spans = _moved(_within(sentence, start, end), start)
    for finding in rules.check(sentence._replace(spans=spans)):
        if finding.fix and start <= finding.fix.extent.start and finding.fix.extent.end <= end:
            spans = finding.fix.apply(spans)
    return _moved(spans, -start)


def _describe(words: tuple[str, ...], here: Spans, elsewhere: Spans) -> tuple[str, str]:
    """The detector that a difference belongs to, and the title of its fix."""
    quoted = f"“{phrase(words)}”"
    before, after = _spelled(words, here), _spelled(words, elsewhere)
    if not elsewhere:
        detector = "odd-mention"
    elif not here:
        detector = "overlooked"
    else:
        detector = "odd-type" if [span[:2] for span in here] == [span[:2] for span in elsewhere] else "odd-span"
    return detector, f"{quoted}: {before} → {after}"


def _spelled(words: tuple[str, ...], spans: Spans) -> str:
    if len(spans) == 1 and spans[0][:2] == (0, len(words)):
        return spans[0].type
    return " + ".join(f"“{phrase(words[start:end])}” {type_name}" for start, end, type_name in spans) or "not a mention"
