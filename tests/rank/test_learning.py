import pytest

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Span
from spanmend.detect.options import DetectOptions
from spanmend.rank.candidate import Outcome
from spanmend.rank.queue import ReviewQueue
from tests.rank.support import clean_lines, corrected, order, queue_of, suggestion

# The same mistake everywhere: no model of the corpus's own labels can see it.
HABIT = [f"it rained for {n} hours in [Gotham]LOC ." for n in range(900, 910)]
RULE = [f"[Ishmael]PER flew to [the Town{chr(97 + n)}]LOC after {n} days ." for n in range(20)]
TWO_ERRORS = "shares of [Globex]PER rose 950 points in [the Peru]LOC ."
ONTONOTES = DetectOptions(profile="ontonotes")
TRIM = Edit((Span(3, 5, "LOC"),), (Span(4, 5, "LOC"),))


@pytest.fixture(scope="module")
def scanned(tmp_path_factory):
    lines = [*HABIT, *RULE, TWO_ERRORS, *clean_lines()]
    return queue_of(tmp_path_factory.mktemp("learning"), lines, ONTONOTES)


@pytest.fixture
def queue(scanned):
    scanned.learn({})
    return scanned


def as_org(number):
    return HABIT[number].replace("LOC", "ORG")


def kept(queue, numbers):
    return {number: Outcome(queue.corpus.sentences[number].spans) for number in numbers}


def test_a_correction_becomes_the_fix_for_the_same_case(queue):
    assert not queue.flagged[5]
    queue.learn({0: corrected(as_org(0))})
    assert queue.flagged[1:10].all()
    assert [suggestion(queue, number) for number in range(1, 10)] == [as_org(number) for number in range(1, 10)]
    assert queue.candidate(5).findings[0].reason == "Corrected like this in another place: “Gotham”: LOC → ORG"
    learned = [finding for finding in queue.proposals() if finding.detector == "learned"]
    assert [finding.sentence for finding in learned] == list(range(1, 10))
    assert {finding.pattern for finding in learned} == {"“Gotham”: LOC → ORG"}


def test_a_word_that_nothing_suspected_is_learned_with_a_new_type(queue):
    first, second = [n for n, sentence in enumerate(queue.corpus.sentences) if "home" in sentence.tokens][:2]
    queue.learn({first: Outcome((Span(8, 9, "FAC"),))})
    assert queue.candidate(second).suggested == (Span(8, 9, "FAC"),)


def test_a_correction_that_others_do_not_repeat_fades(queue):
    queue.learn({0: corrected(as_org(0))})
    hopeful = queue.scores[9]
    queue.learn({0: corrected(as_org(0)), **kept(queue, range(1, 7))})
    assert queue.scores[9] < hopeful / 2
    assert all(finding.detector != "learned" for finding in queue.candidate(9).findings)


def test_a_rejected_rule_sinks_and_an_accepted_one_rises(queue):
    def confidence():
        return next(finding.confidence for finding in queue.proposals() if finding.sentence == 29)

    before, place = confidence(), order(queue).index(29)
    queue.learn(kept(queue, range(10, 26)))
    assert confidence() < 0.3 and queue.scores[29] < 0.4 and place < 25
    queue.learn({number: Outcome(TRIM.apply(queue.corpus.sentences[number].spans)) for number in range(10, 26)})
    assert confidence() > before


def test_rejections_in_a_group_sink_a_rule_and_are_not_suggested_again(queue):
    before = queue.scores[29]
    queue.learn(
        {n: outcome._replace(whole=False, rejected=(TRIM,)) for n, outcome in kept(queue, range(10, 26)).items()}
    )
    assert queue.scores[29] < before / 2
    assert not queue.flagged[10:26].any() and 10 in order(queue)
    assert all(finding.fix != TRIM for finding in queue.candidate(10).findings)
    assert not any(10 <= finding.sentence < 26 for finding in queue.proposals())


def test_a_group_settles_its_own_edit_and_not_the_rest(queue):
    trimmed = TWO_ERRORS.replace("[the ", "the [")
    queue.learn({30: corrected(trimmed, whole=False), 10: corrected(RULE[0].replace("[the ", "the ["), whole=False)})
    assert queue.flagged[30] and not queue.flagged[10]
    assert suggestion(queue, 30) == trimmed.replace("PER", "ORG")


def test_a_settled_sentence_never_returns(queue):
    best = order(queue, 5)
    queue.learn(kept(queue, best))
    assert not set(best) & set(order(queue)) and not queue.scores[best].any()
    assert not any(finding.sentence in best for finding in queue.proposals())


def test_the_order_depends_on_the_outcomes_alone(queue):
    untaught = queue.best(40)
    outcomes = {0: corrected(as_org(0)), **kept(queue, range(10, 20)), 1: corrected(as_org(1))}
    for count in range(len(outcomes) + 1):
        queue.learn(dict(list(outcomes.items())[:count]))
        queue.best(3)
    restarted = ReviewQueue.scan(queue.corpus, ONTONOTES)
    restarted.learn(outcomes)
    assert (restarted.best(40), restarted.proposals()) == (queue.best(40), queue.proposals())
    queue.learn({})
    assert queue.best(40) == untaught


def test_a_place_has_one_proposal_at_most(queue):
    queue.learn({10: corrected(RULE[0].replace("[the ", "the ["))})
    places = [(f.sentence, token) for f in queue.proposals() for token in range(*f.fix.extent[:2])]
    assert places and len(places) == len(set(places))


def test_verdicts_carry_over_to_other_words_in_the_same_context(tmp_path):
    teams = [f"[Ishmael]PER scored against [Land{chr(97 + n) * 3}]LOC in match {n} ." for n in range(20)]
    queue = queue_of(tmp_path, [*teams, *clean_lines()])
    queue.learn({number: corrected(teams[number].replace("LOC", "ORG")) for number in range(6)})
    assert sorted(order(queue, 14)) == list(range(6, 20))
    assert suggestion(queue, 19) == teams[19].replace("LOC", "ORG")
