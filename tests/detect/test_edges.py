from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Corpus
from spanmend.corpus.writing import render
from spanmend.detect.detectors.edges import find_bad_edges
from tests.corpus.cases import read, spans
from tests.corpus.exports import lines, record


def findings(*texts):
    corpus = Corpus([read(lines(*map(record, texts)))])
    return corpus.files[0], list(find_bad_edges(corpus))


def test_a_cut_word_is_offered_whole():
    file, [finding] = findings("[Sus]PERanna went to [Peru]LOC")
    assert finding.reason == "[Sus]PERanna takes only a part of a word"
    fixed = render(file, {0: finding.fix.apply(file.sentences[0].spans)})
    assert fixed.decode() == lines(record("[Susanna]PER went to [Peru]LOC"))


def test_other_edges_inside_a_run_of_characters_are_no_cut():
    assert findings("[北京]LOC市", "[서울]LOC에서", "[Ada]PER's [U.S.]LOC-led [5]NUMkm")[1] == []


def test_white_space_is_trimmed_by_the_fix_and_by_nothing_else():
    file, [finding] = findings("We met[ Acme ]ORGin [Oslo]ORG")
    assert finding.fix == Edit()
    assert render(file, {0: file.sentences[0].spans}).decode() == lines(record("We met [Acme]ORG in [Oslo]ORG"))
    retyped = {0: spans("We met [Acme]ORG in [Oslo]LOC")}
    assert render(file, retyped).decode() == lines(record("We met[ Acme ]ORGin [Oslo]LOC"))
    assert render(file, retyped, trimmed=[0]).decode() == lines(record("We met [Acme]ORG in [Oslo]LOC"))


def test_a_habit_ranks_lower_than_a_slip():
    assert findings(*["in [Oulu]LOCssa"] * 30)[1][0].confidence < 0.2 < findings("in [Oulu]LOCssa")[1][0].confidence
