import itertools
import os
import shutil
import subprocess
import sys

import numpy as np

from spanmend.corpus.table.tokens import TokenTable
from spanmend.rank.tagger import crf
from spanmend.rank.tagger.folds import out_of_fold
from spanmend.rank.tagger.model import Tagger
from spanmend.rank.tagger.surprise import PROBABILITY, STEPS, to_surprise
from tests.rank.support import clean_lines
from tests.support import ROOT, sentence


def test_it_tags_names_that_it_has_not_seen():
    tagger = Tagger.train(map(sentence, clean_lines()))
    expected = [sentence("[Tom Sawyer]PER flew to [Madrid]LOC after 3 days ."), sentence("the crowd went home .")]
    assert tagger.predict([tokens for tokens, *_ in expected]) == [each.spans for each in expected]


def test_nothing_to_learn_and_nothing_to_tag():
    assert Tagger.train([sentence("no names here")]).predict([["a", "b"], []]) == [(), ()]
    assert Tagger.train([]).predict([["a"]]) == [()]
    assert Tagger.train([sentence("[a]X")]).predict([]) == []


def test_the_seed_decides_the_weights():
    first, same, other = (Tagger.train(map(sentence, clean_lines(40)), seed=seed).weights for seed in (1, 1, 2))
    assert np.array_equal(first, same) and not np.array_equal(first, other)


def test_marginals_equal_the_sum_over_well_formed_labellings():
    types, odds = 2, np.exp(np.random.default_rng(0).normal(0, 2, (4, 5))).astype(np.float32)
    expected = np.zeros(odds.shape)
    for labels in itertools.product(range(5), repeat=4):
        if all(now <= types or before in (now, now - types) for before, now in itertools.pairwise((0, *labels))):
            expected[range(4), labels] += odds[range(4), labels].prod()
    crf._forward_backward(odds, 4, 0, types, np.empty_like(odds), np.empty(types + 1, np.float32))
    assert np.allclose(odds, expected / expected.sum(axis=1, keepdims=True), atol=1e-5)


def test_the_approximations_are_as_close_as_the_module_says():
    scores = np.linspace(-10, 10, 101, dtype=np.float32)
    crf._exponentiate(powers := scores.copy(), 1.0)
    assert np.allclose(powers, np.exp(scores), rtol=0.011)
    probabilities = np.geomspace(3e-6, 1, 200)
    assert np.allclose(np.log(PROBABILITY[to_surprise(probabilities)]), np.log(probabilities), atol=0.51 / STEPS)


def test_a_label_never_informs_the_opinion_of_its_own_sentence_or_its_copy():
    lines = clean_lines(100)
    table = TokenTable([[sentence(line) for line in ("we like [zork]PER", *lines, "we like [zork]PER")]])
    surprise = out_of_fold(table, len(table.sentences))[1]
    assert PROBABILITY[surprise[[2, -1], 0]].min() > 0.8


def test_it_compiles_where_no_cache_can_be_written(tmp_path):
    shutil.copy(ROOT / "spanmend" / "rank" / "compiling.py", tmp_path)
    (tmp_path / "kernel.py").write_text("from compiling import compiled\nprint(compiled(lambda x: x + 1)(41))")
    blocker = tmp_path / "__pycache__"
    blocker.write_text("a file where the folders would go")
    env = os.environ | {"HOME": str(blocker), "XDG_CACHE_HOME": str(blocker), "NUMBA_CACHE_DIR": ""}
    done = subprocess.run([sys.executable, "kernel.py"], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.stdout == "42\n", done.stderr


def test_machine_code_from_an_earlier_release_is_not_loaded(tmp_path):
    module = """
from collections import namedtuple
from spanmend.rank.compiling import compiled
{name} = namedtuple("{name}", "value")
@compiled
def double(one):
    return 2 * one.value
print(double({name}(21)))
"""
    for name in ("Before", "After"):
        (tmp_path / "loops.py").write_text(module.format(name=name))
        ran = subprocess.run([sys.executable, "-B", "-c", "import loops"], cwd=tmp_path, capture_output=True, text=True)
        assert ran.stdout == "42\n", ran.stderr
