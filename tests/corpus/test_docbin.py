from importlib.util import find_spec

import pytest

from spanmend.corpus.writing import render
from spanmend.errors import CorpusError, MissingExtra
from tests.corpus.cases import read, shown, spans
from tests.support import sentence


@pytest.mark.skipif(find_spec("spacy") is not None, reason="spaCy is installed")
def test_without_spacy_the_extra_is_named():
    with pytest.raises(MissingExtra, match="spacy"):
        read(b"", "train.spacy")


@pytest.fixture
def data():
    from spacy.tokens import Doc, DocBin, Span
    from spacy.vocab import Vocab

    words = ["Ada", "King", "left", ".", "Acme", "won"]
    starts = [word in ("Ada", "Acme") for word in words]
    doc = Doc(Vocab(), words, [word != "left" for word in words], lemmas=words, sent_starts=starts)
    doc.set_ents([Span(doc, 0, 2, "PERSON", kb_id="Q1"), Span(doc, 4, 5, "FIRM", kb_id="Q2")])
    doc.cats, doc.user_data["source"], doc.spans["verbs"] = {"news": 1.0}, "wire", [doc[2:3]]
    return DocBin(docs=[doc, doc], store_user_data=True).to_bytes()


@pytest.mark.extras
def test_an_edit_keeps_every_other_annotation(data):
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    file = read(data, "train.spacy")
    assert shown(file) == ["[Ada King]PERSON left .", "[Acme]FIRM won"] * 2
    assert [one.document for one in file.sentences] == [0, 0, 1, 1]
    assert file.sentences[0].source.string == "Ada King left. "
    assert render(file, {0: file.sentences[0].spans}) == data
    changed = render(file, {2: spans("[Ada]NEW [King]GPE")}, [sentence("[Bo]PERSON ran")])
    first, second, third = DocBin(store_user_data=True).from_bytes(changed).get_docs(Vocab())
    assert [entity.kb_id_ for entity in first.ents] == ["Q1", "Q2"]
    entities = [(entity.text, entity.label_, entity.kb_id_) for entity in second.ents]
    assert entities == [("Ada", "NEW", ""), ("King", "GPE", ""), ("Acme", "FIRM", "Q2")]
    assert (second.cats, second.user_data, second[0].lemma_) == ({"news": 1.0}, {"source": "wire"}, "Ada")
    assert (second.spans["verbs"][0].text, third.ents[0].text) == ("left", "Bo")


@pytest.mark.extras
def test_a_damaged_docbin(data):
    for damaged in (b"", b"Ada B-PER\n", data[:100]):
        with pytest.raises(CorpusError, match="not a sound spaCy DocBin"):
            read(damaged, "train.spacy")
