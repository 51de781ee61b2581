import random

import pytest

from spanmend.corpus.model import Corpus
from spanmend.corpus.reading import read_corpus
from spanmend.detect.mentions import surprising_pairs
from tests.detect.corpora import CORRECTED_SAMPLE, corpus_of, file_of, found, read_sample
from tests.detect.slipping import relabelled, slipped, still_wrong
from tests.support import SHARED, needs_shared, sentence


def invented(count, lower_case=False):
    """Text in no language, with a mention or two in each sentence."""
    rng = random.Random(0)

    def plain(most):
        return [f"w{rng.randrange(60)}" for _ in range(rng.randint(1, most))]

    def name():
        number = rng.randrange(40)
        return "[" + " ".join(f"N{number}{part}" for part in "abc"[: 1 + number % 3]) + f"]T{number % 4}"

    lines = [" ".join([*plain(2), name(), *plain(16), name(), "."]) for _ in range(count)]
    return [sentence(line.replace("N", "n") if lower_case else line) for line in lines]


@pytest.mark.parametrize("lower_case", [False, True])
@pytest.mark.parametrize(("length", "shift"), [(3, 1), (3, -1), (10, 2), (10, -3), (450, -1), (450, 25)])
def test_a_slip_is_one_finding_whose_fix_undoes_it(length, shift, lower_case):
    right = invented(1500, lower_case)
    wrong = slipped(right, 500, 500 + length, shift)
    (finding,) = [
        finding for finding in found(corpus_of(*wrong)) if 503 <= finding.sentence < 497 + length or finding.section
    ]
    section = finding.section
    assert (section.first, section.shift) == (500, shift)
    assert 497 + length <= section.last < 500 + length
    # Labels that slid off an end of the run are gone for good.
    assert set(still_wrong(right, wrong, section)) <= ({500, 501, 502} if shift > 0 else {499 + length})


def test_labels_that_no_shift_explains_are_one_finding_without_a_fix():
    wrong = relabelled(invented(900), 300, 400, lambda tags: random.Random(0).sample(tags, len(tags)))
    (finding,) = found(corpus_of(*wrong), "misaligned")
    assert finding.section.shift is None
    assert not finding.section.fixes
    assert abs(finding.section.first - 300) <= 3
    assert abs(finding.section.last - 399) <= 3


def test_a_slip_that_grows_is_a_section_for_each_shift():
    wrong = slipped(slipped(invented(900), 300, 400, -1), 350, 400, -1)
    first, second = (finding.section for finding in found(corpus_of(*wrong), "misaligned"))
    assert (first.shift, second.shift) == (-1, -2)
    assert first.last < second.first


def test_a_section_stays_within_its_file():
    wrong = slipped(invented(900), 280, 320, 3)
    findings = found(Corpus([file_of(wrong[:300]), file_of(wrong[300:], "test")]), "misaligned")
    assert [finding.section[:2] for finding in findings] == [(280, 299), (300, 319)]
    assert all(edit.fits(wrong[n].spans) for finding in findings for n, edit in finding.section.fixes.items())


def test_sound_text_has_no_section():
    assert found(corpus_of(*invented(900)), "misaligned") == []
    assert found(read_sample(CORRECTED_SAMPLE), "misaligned") == []


@needs_shared
def test_real_corpora_have_no_section():
    paths = [*SHARED.glob("corpora/pairs/*/original.conll"), *SHARED.glob("corpora/ontonotes-types/*")]
    assert len(paths) == 12
    assert [path for path in paths if found(read_corpus([path]), "misaligned")] == []


@needs_shared
def test_five_thousand_real_lines():
    right = list(read_corpus([SHARED / "corpora/ontonotes-types/en-earnings21.conll"]).sentences)
    wrong = slipped(right, 600, 850, 2)
    (finding,) = found(corpus_of(*wrong), "misaligned")
    assert finding.section.shift == 2
    assert len(finding.section.fixes) > 100
    assert len(still_wrong(right, wrong, finding.section)) <= 2


def test_slipped_mentions_are_not_listed_out_of_context():
    pairs = surprising_pairs(corpus_of(*slipped(invented(900), 300, 400, -1)))
    assert not [number for pair in pairs for number, _ in pair.occurrences if 300 <= number < 400]
