import random

import pytest

from spanmend.corpus.model import Span
from spanmend.measure.studies.effects import TypeSet, measure_effects, resampling_units
from spanmend.measure.studies.study import error_reduction

RIGHT, WRONG = (Span(0, 1, "A"),), (Span(0, 2, "A"),)
EVERYTHING = [TypeSet("all", "all", frozenset("A"))]


def labelling(rights):
    return {number: RIGHT if right else WRONG for number, right in enumerate(rights)}


def training_effect(old_seeds, new_seeds, document_size=1):
    size = len(old_seeds[0])
    documents = [range(start, start + document_size) for start in range(0, size, document_size)]
    predicted = [[labelling(rights) for rights in seeds] for seeds in (old_seeds, new_seeds)]
    return next(measure_effects("model", [labelling([True] * size)] * 2, predicted, documents, EVERYTHING))


@pytest.mark.parametrize(("before", "after", "reduction"), [(89.7, 90.97, 12.33), (85.92, 87.52, 11.36)])
def test_error_reduction_is_the_papers(before, after, reduction):
    assert round(error_reduction(before, after), 2) == reduction


def test_a_perfect_model_has_no_error_to_reduce():
    assert error_reduction(100, 100) is None


def test_the_four_effects_compare_the_right_cells():
    gold = [labelling([1, 1, 1, 0, 0]), labelling([1, 1, 1, 1, 1])]
    predicted = [[labelling([0, 1, 1, 0, 0])], [labelling([1, 1, 1, 1, 1])]]
    results = measure_effects("model", gold, predicted, [range(5)], EVERYTHING)
    assert {result.effect: (round(result.before), round(result.after)) for result in results} == {
        "training": (40, 100),
        "training_on_original_test": (80, 60),
        "test": (80, 40),
        "both": (80, 100),
    }


def test_the_bootstrap_is_paired():
    rights = [number % 2 for number in range(100)]
    result = training_effect([rights], [rights])
    assert (result.before, result.low, result.high) == (50, 0, 0)


def test_the_interval_holds_the_true_gain_about_95_times_in_100():
    chance, held = random.Random(1), 0
    for _ in range(60):
        draws = [chance.random() for _ in range(150)]
        result = training_effect([[draw < 0.6 for draw in draws]], [[draw < 0.8 for draw in draws]])
        held += result.low <= 20 <= result.high
        assert result.high - result.low < 17  # the normal approximation gives 12.8
    assert held >= 53


def test_seeds_that_disagree_widen_the_interval():
    old, new = [[n % 2 for n in range(400)]] * 2, [[True] * 400, [n % 2 for n in range(400)]]
    result = training_effect(old, new)
    assert (result.deltas, result.delta, result.low) == ([50, 0], 25, 0)
    assert result.high > 45


def test_errors_that_cluster_in_documents_widen_the_interval():
    old, new = [[n >= 200 for n in range(400)]], [[True] * 400]
    apart, together = (training_effect(old, new, size) for size in (1, 20))
    assert together.high - together.low > 3 * (apart.high - apart.low)


def test_few_mentions_are_marked_rare():
    assert [training_effect([[1] * size], [[1] * size]).rare for size in (29, 30)] == [True, False]


def test_the_units_stay_few_and_hold_every_sentence():
    units = resampling_units([[number] for number in range(12_345)])
    assert len(units) <= 1000
    assert [number for unit in units for number in unit] == list(range(12_345))
