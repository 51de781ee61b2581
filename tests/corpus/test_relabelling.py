"""Editing a corpus from Python."""

import pytest

from spanmend import SpanmendError, read_corpus, write_corpus
from spanmend.corpus.model import Span
from tests.support import write_conll


@pytest.fixture
def corpus(tmp_path):
    return read_corpus(write_conll(tmp_path / "c.conll", "[Ada]ORG left", "Bo ran"))


def test_a_relabelled_corpus_is_written_with_its_new_labels(corpus, tmp_path):
    (written,) = write_corpus(corpus.relabelled({0: []}), {1: [Span(0, 1, "ORG")]}, tmp_path / "out")
    assert written.read_bytes() == write_conll(tmp_path / "expected", "Ada left", "[Bo]ORG ran").read_bytes()
    assert corpus.sentences[0].spans


@pytest.mark.parametrize("span", [Span(0, 9, "ORG"), Span(1, 1, "ORG"), Span(0, 1, "B-ORG")])
def test_an_impossible_span_is_refused(corpus, span):
    with pytest.raises(SpanmendError, match="line 4"):
        corpus.relabelled({1: [span]})
