import pytest

from spanmend.corpus.reading import assemble
from spanmend.corpus.schemes import from_bio, to_bio
from spanmend.corpus.writing import render
from spanmend.errors import CorpusError, SpanmendError
from tests.corpus.cases import read, spans

MENTIONS = spans("[a b c]X [d]X e [f]Y")
TAGS = {
    "BIO": "B-X I-X I-X B-X O B-Y",
    "IOB1": "I-X I-X I-X B-X O I-Y",
    "BIOES": "B-X I-X E-X S-X O S-Y",
    "BILOU": "B-X I-X L-X U-X O U-Y",
    "BMES": "B-X M-X E-X S-X O S-Y",
    "BMEOW": "B-X M-X E-X W-X O W-Y",
    "IOE2": "I-X I-X E-X E-X O E-Y",
}


def column(*sentences):
    return "\n".join("".join(f"w\t{tag}\n" for tag in tags.split(" ")) for tags in sentences)


@pytest.mark.parametrize("scheme", TAGS)
def test_each_scheme_is_detected_and_written(scheme):
    file = read(column(TAGS[scheme], "O O O O O O"))
    assert (file.layout.describe()["scheme"], file.sentences[0].spans) == (scheme, MENTIONS)
    assert render(file, {1: MENTIONS}) == column(TAGS[scheme], TAGS[scheme]).encode()


@pytest.mark.parametrize("scheme", TAGS)
def test_a_file_without_mentions_takes_after_the_others(scheme):
    corpus = assemble([read(column("O O O O O O")), read(column(TAGS[scheme]))])
    assert render(corpus.files[0], {0: MENTIONS}) == column(TAGS[scheme]).encode()


@pytest.mark.parametrize(("scheme", "tags"), [("BMES", "S-X O O O O O"), ("IOB1", "I-X I-X O O O O")])
def test_a_file_that_fits_several_schemes_takes_after_the_others(scheme, tags):
    corpus = assemble([read(column(tags)), read(column(TAGS[scheme]))])
    assert render(corpus.files[0], {0: MENTIONS}) == column(TAGS[scheme]).encode()


def test_io_cannot_hold_adjacent_mentions():
    file = read(column("I-X I-X O O O O"))
    assert "adjacent" in file.layout.cannot_hold(0, MENTIONS)
    with pytest.raises(CorpusError, match=r"line 1: .*adjacent"):
        render(file, {0: MENTIONS})


def test_conll_2003_with_no_b_tag_is_iob1():
    assert read("Ada NNP I-NP I-PER\nran VBD I-VP O\n").layout.describe()["scheme"] == "IOB1"


def test_the_given_scheme_settles_iob1_against_broken_bio():
    assert not read(column(TAGS["IOB1"])).sentences[0].malformed
    assert [tag.line for tag in read(column(TAGS["IOB1"]), scheme="iob2").sentences[0].malformed] == [1, 6]
    with pytest.raises(SpanmendError, match="Choose from BIO"):
        read(column("O"), scheme="BOI")


@pytest.mark.parametrize(
    ("scheme", "broken", "repaired", "token"),
    [
        ("BIO", "O I-X I-X", "O B-X I-X", 1),
        ("BIO", "B-X I-Y", "B-X B-Y", 1),
        ("BIO", "B-X E-X", "B-X I-X", 1),
        ("BIO", "O X", "O B-X", 1),
        ("BIO", "b-X O", "B-X O", 0),
        ("BIO", "B_X O", "B-X O", 0),
        ("BIO", "O 0", "O O", 1),
        ("BIO", "O OO", "O O", 1),
        ("BIO", "O ", "O O", 1),
        ("BIOES", "B-X I-X O", "B-X E-X O", 1),
        ("BMES", "M-X E-X", "B-X E-X", 0),
        ("IOB1", "O B-X", "O I-X", 1),
    ],
)
def test_a_malformed_tag_is_reported_and_repaired_only_on_request(scheme, broken, repaired, token):
    good = [TAGS[scheme]] * 5
    file = read(column(broken, broken, *good))
    first, second = file.sentences[:2]
    assert [(tag.token, tag.line) for tag in second.malformed] == [(token, second.line + token)]
    assert render(file, {0: first.spans}) == column(repaired, broken, *good).encode()


@pytest.mark.parametrize(
    ("wanted", "reason"),
    [
        ([(0, 2, "X"), (1, 3, "Y")], "overlap"),
        ([(5, 7, "X")], "not within"),
        ([(0, 1, "")], "name of a type"),
        ([(0, 1, "A\nB")], "name of a type"),
        ([(0, 1, "A\tB")], "separates"),
        ([(0, 1, "A|B-C")], "cannot be written"),
    ],
)
def test_what_no_column_can_hold(wanted, reason):
    wanted = tuple(MENTIONS[0]._make(span) for span in wanted)
    assert reason in read(column(TAGS["BIO"])).layout.cannot_hold(0, wanted)


def test_bio_helpers():
    assert to_bio(MENTIONS, 6) == TAGS["BIO"].split()
    assert from_bio(TAGS["BIO"].split()) == from_bio(TAGS["IOB1"].split()) == MENTIONS
