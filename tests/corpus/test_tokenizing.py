import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanmend.corpus.text.tokenizing import tokenize


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        (
            "Mr. O'Neil's U.S.-based AT&T unit (Acme Inc.) won.",
            "Mr. O'Neil 's U.S. - based AT&T unit ( Acme Inc. ) won .",
        ),
        ("It cost $1,200.50, see https://a.example/b?c=1.", "It cost $ 1,200.50 , see https://a.example/b?c=1 ."),
        ("我在北京用iPhone。", "我 在 北 京 用 iPhone 。"),
        ("भारत की राजधानी।", "भारत की राजधानी ।"),
        ("ที่นี่", "ที่ นี่"),
        ("👩\u200d🚒Ada", "👩\u200d🚒 Ada"),
    ],
)
def test_tokens(text, tokens):
    assert tokenize(text).tokens == tuple(tokens.split())


@given(st.text(), st.lists(st.integers(0, 20)))
def test_tokens_cover_the_text_and_respect_boundaries(text, boundaries):
    sentence = tokenize(text, boundaries)
    assert "".join("".join(sentence.tokens).split()) == "".join(text.split())
    for token, (start, end) in zip(sentence.tokens, sentence.source.offsets, strict=True):
        assert token == text[start:end] != ""
        assert not any(start < boundary < end for boundary in boundaries)
