"""The ids of documents, and the sentences of a file that has no breaks between them."""

import time

import pytest

from spanmend.corpus.formats.input import Guesses
from spanmend.corpus.reading import read_file
from spanmend.corpus.writing import render
from spanmend.errors import CorpusError
from tests.corpus.cases import assert_edit, read, shown, spans
from tests.support import SHARED, needs_shared, sentence


@pytest.mark.parametrize(
    "marker",
    ["# newdoc id = {}", "# document_id = {}", "# hipe2022:document_id = {}", "# doc_id: {}", "# docid {}",
     "#begin document ({}); part 000", "###MEDLINE:{}", "###{}", '<doc lang="en" id="{}">', "<DOC id={}>",
     "-DOCSTART- {}", "-DOCSTART- {} O", "-DOCSTART- ({})"],
)  # fmt: skip
def test_a_sentence_has_the_id_of_its_document(marker):
    file = read("".join(f"{marker.format(name)}\nMia B-PER\nsang O\n\nso O\n\n" for name in ("a7", "b8")))
    assert [one.record for one in file.sentences] == ["a7", "a7", "b8", "b8"]


@pytest.mark.parametrize("marker", ["# newdoc", "<DOC>", "-DOCSTART- O", "-DOCSTART- -X- -X- O", "-DOCSTART- NN O"])
def test_a_document_may_have_no_id(marker):
    file = read(f"# newdoc id = a7\nMia B-PER\nsang O\n\n{marker}\nso O\n")
    assert [one.record for one in file.sentences] == ["a7", None]


def test_ids_from_a_column():
    file = read("doc_id,sentence_id,word,tag\na,1,x,O\n,2,y,O\nb,2,z,B-X\n")
    assert [one.record for one in file.sentences] == ["a", "a", "b"]


def rows(text):
    """`word/TAG` or `word`, as a row each."""
    return "".join(word.replace("/", " ") + "\n" if "/" in word else f"{word} O\n" for word in text.split())


STORY = rows("Mia/B-PER sang well . Then she left for Rome/B-LOC . It rained there .")
CUT = ["[Mia]PER sang well .", "Then she left for [Rome]LOC .", "It rained there ."]


def test_a_file_with_no_breaks_is_cut():
    file = read(STORY)
    assert (shown(file), [one.line for one in file.sentences]) == (CUT, [1, 5, 11])
    assert render(file, {2: spans("[It]X")}) == STORY.replace("It O", "It B-X").encode()


def test_long_documents_are_cut():
    file = read("".join(f"# doc_id = {name}\n{STORY * 5}\n" for name in "ab"))
    assert shown(file) == CUT * 10
    assert [(one.document, one.record) for one in file.sentences] == [(0, "a")] * 15 + [(1, "b")] * 15


@pytest.mark.parametrize("text", [f"{STORY}\n", f"{STORY}\n{STORY}", f"{STORY}\n" * 9 + STORY * 5])
def test_a_file_with_sentence_breaks_is_not_cut_further(text):
    assert len(read(text).sentences) == len(text.strip().split("\n\n"))


def test_nothing_is_cut_on_request_or_for_an_earlier_review():
    earlier = read_file("a.conll", data=STORY.encode(), guesses=Guesses(as_before_documents=True))
    assert len(earlier.sentences) == len(read(STORY, whole_records=True).sentences) == 1
    with pytest.raises(CorpusError, match="no sentence break follows"):
        read(STORY * 100, whole_records=True)


def test_no_cut_falls_inside_a_mention_even_once_it_is_deleted():
    text = rows("We saw Stop/«B-FILM→O» !/«I-FILM→O» Look/«I-FILM→O» twice . It was long .")
    was = ["We saw [Stop ! Look]FILM twice .", "It was long ."]
    assert_edit(text, was, ["We saw Stop ! Look twice .", was[1]])


def test_malformed_and_unannotated_tokens_go_with_their_sentences():
    file = read(STORY + rows("Leo/I-PER ran home . Nobody/- knows why ."))
    assert shown(file) == [*CUT, "[Leo]PER ran home ."]
    assert [(tag.token, tag.line) for tag in file.sentences[3].malformed] == [(0, 15)]


@pytest.mark.parametrize("changed_first", [True, False])
def test_iob1_keeps_mentions_apart_across_a_cut(changed_first):
    text = "A/I-X B/B-X ran !/{} Go/{} on now ."
    touching = rows(text.format("I-X", "B-X"))
    apart = rows(text.format("O", "I-X") if changed_first else text.format("I-X", "O"))
    place = 0 if changed_first else 1
    for old, new in ((apart, touching), (touching, apart)):
        assert render(read(old), {place: read(new).sentences[place].spans}) == new.encode()


def test_io_cannot_keep_mentions_apart_across_a_cut():
    file = read(rows("Mia/I-X ran !/O Go/I-X on now . Stop that ."))
    assert "no break between" in file.cannot_hold(0, spans("a b [c]X"))
    with pytest.raises(CorpusError, match="adjacent"):
        render(file, {1: spans("a b c [d]X"), 2: spans("[a]X")})


@pytest.mark.parametrize("times", [1, 20])
def test_a_sentence_can_be_appended_to_a_file_that_was_cut(times):
    again = read(render(read(STORY * times), {}, [sentence("[Leo]PER ran")]))
    assert shown(again)[-1] == "[Leo]PER ran"


def test_marks_are_used_except_inside_a_mention():
    marked = "St\tB-LOC\t_\n.\tI-LOC\tPySBDSegment\nIves\tI-LOC\t_\nwon\tO\tPySBDSegment\nso\tO\t_\n!\tO\t_\nGo\tO\t_\n"
    text = f"TOKEN\tNE-COARSE-LIT\tMISC\n{marked}"
    assert shown(read(text)) == ["[St . Ives]LOC won", "so ! Go"]
    assert len(read(text, whole_records=True).sentences) == 1


@needs_shared
def test_hipe_2020():
    file = read_file(SHARED / "corpora/more-formats/hipe2020.tsv")
    assert sum(len(one.spans) for one in file.sentences) == 127
    assert 130 < len(file.sentences) <= 141 and len({one.record for one in file.sentences}) == 10


def test_a_mention_too_long_for_a_sentence_is_refused():
    with pytest.raises(CorpusError, match="10,000 is the limit"):
        read("so O\n" + "a I-X\n" * 10_001)


def test_a_long_file_with_no_breaks_is_read_quickly():
    started = time.process_time()
    assert len(read(STORY * 20_000).sentences) == 60_000
    assert time.process_time() - started < 10
