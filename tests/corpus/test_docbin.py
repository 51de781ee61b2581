import zlib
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
    assert entities == [("Ada", "NEW", "Q1"), ("King", "GPE", ""), ("Acme", "FIRM", "Q2")]
    assert (second.cats, second.user_data, second[0].lemma_) == ({"news": 1.0}, {"source": "wire"}, "Ada")
    assert (second.spans["verbs"][0].text, third.ents[0].text) == ("left", "Bo")


@pytest.mark.extras
def test_a_damaged_docbin(data):
    import srsly

    content = srsly.msgpack_loads(zlib.decompress(data))
    number_among_strings = zlib.compress(srsly.msgpack_dumps(content | {"strings": [*content["strings"], 7]}))
    for damaged in (b"", b"Ada B-PER\n", data[:100], number_among_strings):
        with pytest.raises(CorpusError, match="not a sound spaCy DocBin"):
            read(damaged, "train.spacy")


def docbin(words, entities=(), **settings):
    """One Doc. Each entity is a start, an end and a type, and is linked to a knowledge base."""
    from spacy.tokens import Doc, DocBin, Span
    from spacy.vocab import Vocab

    missing = settings.pop("missing", ())
    doc = Doc(Vocab(), words.split(), **settings)
    linked = [Span(doc, *entity, kb_id="Q1", span_id="first") for entity in entities]
    doc.set_ents(linked, missing=[doc[at : at + 1] for at in missing])
    return DocBin(docs=[doc]).to_bytes()


@pytest.mark.extras
@pytest.mark.parametrize("now", ["[Ada King]ORG left", "[Ada King left]PER", "Ada [King]ORG left"])
def test_a_retyped_or_redrawn_mention_keeps_its_links(now):
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    file = read(docbin("Ada King left", [(0, 2, "PER")]), "train.spacy")
    [doc] = DocBin().from_bytes(render(file, {0: spans(now)})).get_docs(Vocab())
    links = [(token.ent_kb_id_, token.ent_id_) for token in doc]
    assert links == [("Q1", "first") if token.ent_type else ("", "") for token in doc]


@pytest.mark.extras
def test_a_sentence_with_a_token_of_unknown_status_is_unannotated():
    data = docbin("Ada left . Bo won .", [(0, 1, "PER"), (3, 4, "PER")], missing=[4])
    assert shown(read(data, "train.spacy")) == ["[Ada]PER left ."]
    assert [one.unannotated for one in read(data, "train.spacy", with_unannotated=True).sentences] == [False, True]


@pytest.mark.extras
def test_a_doc_without_boundaries_is_cut_but_never_inside_a_mention():
    words = "We left . Stop ! Look won ."
    data = docbin(words, [(3, 6, "BAND")])
    file = read(data, "train.spacy")
    assert shown(file) == ["We left .", "[Stop ! Look]BAND won ."]
    assert shown(read(render(file, {1: ()}), "train.spacy", whole_records=True)) == [words]
    assert shown(read(docbin(words, sent_starts=[True] + [False] * 7), "train.spacy")) == [words]
