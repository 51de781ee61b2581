"""Every count that a reason quotes, against a plain recount."""

import re
from collections import defaultdict

import pytest

from spanmend.corpus.model import Span
from spanmend.corpus.reading import read_corpus
from spanmend.corpus.text.display import phrase
from spanmend.detect.options import DetectOptions
from spanmend.detect.run import detect
from spanmend.rank.fixes.reasons import spell
from spanmend.rank.queue import ReviewQueue
from tests.rank.support import clean_lines, corpus_of, corrected, queue_of
from tests.support import ROOT, SHARED

CLAIM = re.compile(r"“(.+?)” is (.+) in (?:the one other place|([\d,]+) of ([\d,]+) other places?)")


def check(corpus, findings):
    """How many claims were recounted."""
    by_word = defaultdict(list)
    for number, sentence in enumerate(corpus.sentences):
        for place, word in enumerate(sentence.tokens):
            by_word[word].append((number, place))
    claims = {
        (claim.groups(), corpus.sentences[finding.sentence].tokens)
        for finding in findings
        if finding.detector != "learned" and (claim := CLAIM.fullmatch(finding.reason))
    }
    for (quoted, label, count, total), tokens in claims:
        stretches = (tokens[a:b] for a in range(len(tokens)) for b in range(a + 1, min(a + 30, len(tokens)) + 1))
        words = next(words for words in stretches if quoted.startswith(words[0]) and phrase(words) == quoted)
        places = [
            (corpus.sentences[number].spans, Span(start, start + len(words), ""))
            for number, start in by_word[words[0]]
            if corpus.sentences[number].tokens[start : start + len(words)] == words
        ]
        recount = sum(label in descriptions(words, spans, place) for spans, place in places), len(places) - 1
        assert recount == tuple(int((number or "1").replace(",", "")) for number in (count, total)), (quoted, label)
    return len(claims)


def descriptions(words, spans, place):
    touched = [
        Span(span.start - place.start, span.end - place.start, span.type) for span in spans if span.overlaps(place)
    ]
    if not touched:
        return {"not a mention", "outside any mention"}
    found = {"inside a mention", f"inside a mention of type {touched[0].type}"}
    if touched[0].start >= 0 and touched[-1].end <= len(words):
        found.add(spell(words, Span(0, len(words), ""), touched))
    return found


def said(queue, limit=None):
    shown = queue.best(limit)
    return [finding for each in shown for finding in (*each.findings, *(option.finding for option in each.options))]


def test_a_count_is_of_the_quoted_words_even_where_a_rule_mends_the_fix(tmp_path):
    lines = ["The FDA met .", *(f"[The FDA]ORG met {n} ." for n in range(6)), *["so [FDA]ORG said ."] * 9, "THE FDA ."]
    ontonotes = DetectOptions(profile="ontonotes")
    corpus = corpus_of(tmp_path, [*lines, *clean_lines(60)])
    findings = detect(corpus, ontonotes)
    assert "“The FDA” is ORG in 6 of 6 other places" in {finding.reason for finding in findings}
    assert check(corpus, [*findings, *said(ReviewQueue.scan(corpus, ontonotes))]) > 2


def test_a_count_follows_the_corrections(tmp_path):
    lines = [f"it rained for {n} hours in [Lisbon]ORG ." for n in range(900, 904)]
    queue = queue_of(tmp_path, [*lines, *clean_lines()], DetectOptions(detector=("tagger",)))
    queue.learn({number: corrected(lines[number].replace("ORG", "LOC")) for number in range(2)})
    usual = sum("Lisbon" in line for line in clean_lines())
    assert queue.candidate(3).options[0].finding.reason == f"“Lisbon” is LOC in {usual + 2} of {usual + 3} other places"


@pytest.mark.parametrize(
    "path",
    [
        ROOT / "connector/sample",
        *(
            SHARED / f"corpora/pairs/{name}/original.conll"
            for name in ("de-hipe-sonar", "en-uner-pud", "zh-weibo-names")
        ),
    ],
    ids=["sample", "German", "English", "Chinese"],
)
def test_the_counts_in_real_corpora(path):
    if not path.exists():
        pytest.skip("needs the shared corpora")
    corpus = read_corpus([path])
    assert check(corpus, [*detect(corpus), *said(ReviewQueue.scan(corpus), 400)]) > 10
