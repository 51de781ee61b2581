import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Span
from spanmend.corpus.nesting import first_overlap
from spanmend.corpus.reading import read_corpus
from spanmend.detect.options import DetectOptions
from spanmend.errors import SpanmendError
from spanmend.rank.candidate import Outcome
from spanmend.rank.listing import candidate_table
from spanmend.rank.options import RankOptions
from spanmend.rank.queue import ReviewQueue
from tests.rank.support import clean_lines, corpus_of, order, queue_of, suggestion
from tests.support import ROOT, write_conll

SPOILED = {
    "it rained for 900 hours in [Lisbon]ORG .": "it rained for 900 hours in [Lisbon]LOC .",
    "[Ishmael]PER flew to Nairobi after 901 days .": "[Ishmael]PER flew to [Nairobi]LOC after 901 days .",
    "the [crowd]ORG waited for 902 minutes and went home .": "the crowd waited for 902 minutes and went home .",
    "it rained for 903 hours in [New]LOC Zealand .": "it rained for 903 hours in [New Zealand]LOC .",
    "it rained for 904 hours in [Buenos]LOC [Aires]LOC .": "it rained for 904 hours in [Buenos Aires]LOC .",
}


@pytest.fixture(scope="module")
def queue(tmp_path_factory):
    return queue_of(tmp_path_factory.mktemp("queue"), [*SPOILED, *clean_lines()])


def check_every_candidate(queue):
    candidates = queue.best(None)
    assert [candidate.score for candidate in candidates] == sorted(queue.scores[queue.scores > 0], reverse=True)
    for number, score, findings, suggested, _ in candidates:
        assert 0 < score <= 1
        assert findings and all(finding.reason and finding.sentence == number for finding in findings)
        if suggested is not None:
            assert first_overlap(suggested) is None
            assert all(0 <= start < end <= len(queue.corpus.sentences[number].tokens) for start, end, _ in suggested)
            explained = [part for finding in findings if finding.fix for part in finding.fix.parts()]
            assert all(part in explained for part in Edit.between(queue._reviewed.spans(number), suggested).parts())
    return candidates


def test_every_kind_of_error_comes_first(queue):
    assert sorted(order(queue, len(SPOILED))) == list(range(len(SPOILED)))
    assert set(range(len(SPOILED))) <= set(order(queue, flagged_only=True))
    assert queue.flagged.sum() < 15


@pytest.mark.parametrize(("number", "mended"), list(enumerate(SPOILED.values())))
def test_the_fix_is_a_whole_span(queue, number, mended):
    assert suggestion(queue, number) == mended


def test_a_reason_counts_the_other_places(queue):
    others = sum("Lisbon" in line for line in clean_lines())
    assert queue.candidate(0).findings[0].reason == f"“Lisbon” is LOC in {others} of {others} other places"


def test_every_sentence_is_a_candidate_with_a_reason(queue):
    assert len(check_every_candidate(queue)) == len(queue.corpus.sentences)


def test_an_unsuspected_sentence_gets_no_suggestion(queue):
    last = queue.best(None)[-1]
    assert last.suggested is None and [finding.detector for finding in last.findings] == ["unflagged"]


def test_excluded_sentences_are_passed_over(queue):
    assert order(queue, 3, exclude=set(order(queue, 2))) == order(queue, 5)[2:]


def test_scanning_again_gives_the_same_queue(queue):
    assert ReviewQueue.scan(queue.corpus).best(None) == queue.best(None)


def test_the_table_shows_text_and_fix(queue):
    row = candidate_table(queue.corpus, [queue.candidate(0)]).iloc[0]
    assert (row.text, row.suggested) == next(iter(SPOILED.items()))
    assert (row.file, row.line, row.sentence) == ("train.conll", 1, 0)


def test_fifty_sentences_are_enough(tmp_path):
    assert order(queue_of(tmp_path, [next(iter(SPOILED)), *clean_lines(49)]), 1) == [0]


def test_copies_of_a_mistake_do_not_vouch_for_it(tmp_path):
    lines = [line for block in range(8) for line in (next(iter(SPOILED)), *clean_lines(30, seed=block))]
    assert sorted(order(queue_of(tmp_path, lines), 8)) == list(range(0, len(lines), 31))


def test_text_without_case_or_spaces(tmp_path):
    places, frames = ["北 京", "上 海", "香 港"], ["我 去 {} 了", "他 住 在 {} 很 久", "{} 下 雨 了"]
    lines = [frames[n % 3].format(f"[{places[n // 3 % 3]}]GPE") + f" {n}" for n in range(90)]
    queue = queue_of(tmp_path, ["她 去 上 海 了", *lines])
    assert order(queue, 1) == [0]
    assert suggestion(queue, 0) == "她 去 [上 海]GPE 了"
    assert "“上海” is GPE" in queue.candidate(0).findings[0].reason


def test_a_reference_gives_evidence_and_is_not_reviewed(tmp_path):
    reference = RankOptions(reference=(write_conll(tmp_path / "reference.conll", *clean_lines()),))
    queue = queue_of(tmp_path, [*clean_lines(3, seed=1), next(iter(SPOILED))], DetectOptions(), reference)
    assert order(queue)[0] == 3 and len(order(queue)) == 4
    assert suggestion(queue, 3) == next(iter(SPOILED.values()))


def test_only_the_reference_has_mentions(tmp_path):
    reference = RankOptions(reference=(write_conll(tmp_path / "reference.conll", *clean_lines()),))
    queue = queue_of(tmp_path, ["it rained for 9 hours in Oslo ."], DetectOptions(), reference)
    assert suggestion(queue, 0) == "it rained for 9 hours in [Oslo]LOC ."


def test_a_corpus_without_mentions_flags_nothing(tmp_path):
    queue = queue_of(tmp_path, ["nothing here", "nor here"])
    assert order(queue, flagged_only=True) == [] and order(queue) == [0, 1]


def test_hundreds_of_types(tmp_path):
    lines = [f"we saw [thing{n % 150}]T{n % 150} today {n}" for n in range(300)]
    for candidate in check_every_candidate(queue_of(tmp_path, lines)):
        assert all(span.type.startswith("T") for span in candidate.suggested or ())


def test_an_enormous_sentence_gets_a_few_fixes_of_a_sensible_size(tmp_path):
    noise = " ".join(f"[w{n % 97}]{'XY'[n % 3 % 2]}" if n % 5 < 2 else f"w{n % 97}" for n in range(1500))
    queue = queue_of(tmp_path, [noise, f"[{'a ' * 1499}a]X", "b"], DetectOptions(detector=("tagger",)))
    fixes = [finding.fix.extent for finding in queue.candidate(0).findings if finding.fix]
    assert 0 < len(fixes) <= 30 and all(end - start < 100 for start, end, _ in fixes)


def test_a_malformed_tag_ranks_high_and_keeps_its_spans(tmp_path):
    path = write_conll(tmp_path / "train.conll", *clean_lines(60), "it rained for 99 hours in [Oslo]LOC .")
    head, _, tail = path.read_text().rpartition("B-LOC")
    path.write_text(f"{head}I-LOC{tail}")
    (first,) = ReviewQueue.scan(corpus := read_corpus([path])).best(1, flagged_only=True)
    assert (first.sentence, first.suggested) == (60, corpus.sentences[60].spans)
    assert (first.findings[0].detector, first.findings[0].fix) == ("malformed", Edit())


def test_a_slipped_section_is_one_proposal_and_each_sentence_gets_the_shift():
    queue = ReviewQueue.scan(read_corpus([ROOT / "connector" / "sample"]))
    (section,) = [finding.section for finding in queue.proposals() if finding.section]
    mended = {number: fix.apply(queue.corpus.sentences[number].spans) for number, fix in section.fixes.items() if fix}
    assert {number: queue.candidate(number).suggested for number in mended} == mended
    check_every_candidate(queue)
    queue.learn({number: Outcome(spans, whole=False) for number, spans in mended.items()})
    assert not any(finding.section for finding in queue.proposals())


def test_the_model_never_suggests_what_a_rule_would_undo(tmp_path):
    lines = [f"he flew to [the United States]GPE on day {n} ." for n in range(60)]
    queue = queue_of(
        tmp_path, ["he flew to the [United States]GPE today .", *lines], DetectOptions(profile="ontonotes")
    )
    assert "[the" not in (suggestion(queue, 0) or "")


def test_chosen_detectors_alone_flag_and_no_tagger_is_trained(tmp_path, monkeypatch):
    monkeypatch.delattr("spanmend.rank.tagger.folds.out_of_fold")
    lines = [*SPOILED, "it rained in [Oslo .]LOC", *clean_lines()]
    (flagged,) = queue_of(tmp_path, lines, DetectOptions(detector=("rules",))).best(None, flagged_only=True)
    assert [finding.detector for finding in flagged.findings] == ["punctuation"]
    assert flagged.suggested == (Span(3, 4, "LOC"),)


def test_the_tagger_can_be_chosen_alone(tmp_path):
    queue = queue_of(tmp_path, [*SPOILED, *clean_lines()], DetectOptions(detector=("tagger",)))
    assert {finding.detector for each in queue.best(None, flagged_only=True) for finding in each.findings} == {"tagger"}


def test_an_unknown_detector_is_refused(tmp_path):
    with pytest.raises(SpanmendError, match="no detector 'taggr'"):
        queue_of(tmp_path, clean_lines(5), DetectOptions(detector=("taggr",)))


PIECES = st.sampled_from(["a", "B", ",", "[C]X", "[a]Y", "[B a]X", "[a B C]Y"])
LINES = st.lists(st.lists(PIECES, min_size=1, max_size=5).map(" ".join), min_size=1, max_size=8)


@settings(max_examples=40)
@given(LINES, st.data())
def test_any_tiny_corpus_and_any_verdicts_give_a_sound_queue(tmp_path_factory, lines, data):
    corpus = corpus_of(tmp_path_factory.mktemp("tiny"), ["x y", *lines])
    queue, outcomes = ReviewQueue.scan(corpus), {}
    for candidate in check_every_candidate(queue)[:4]:
        answers = [(), (Span(0, 1, "NEW"),), corpus.sentences[candidate.sentence].spans, candidate.suggested or ()]
        outcomes[candidate.sentence] = Outcome(data.draw(st.sampled_from(answers)), data.draw(st.booleans()))
    queue.learn(outcomes)
    assert np.isfinite(queue.scores).all()
    assert all(number not in outcomes or not outcomes[number].whole for number, *_ in check_every_candidate(queue))
    assert all(finding.fix.fits(queue._reviewed.spans(finding.sentence)) for finding in queue.proposals())
