"""The released manual showed these imports, so users' code may have them."""

from importlib import import_module

import pytest

import spanmend


@pytest.mark.parametrize(
    ("module", "name", "public_name"),
    [
        ("corpus.model", "Span", "Span"),
        ("corpus.reading", "read_corpus", "read_corpus"),
        ("corpus.writing", "write_corpus", "write_corpus"),
        ("detect.mentions", "mention_table", "mention_table"),
        ("detect.options", "DetectOptions", "DetectOptions"),
        ("detect.run", "detect", "find_errors"),
        ("measure.changes", "compare", "compare"),
        ("measure.impact", "ImpactOptions", "ImpactOptions"),
        ("measure.impact", "measure_impact", "measure_impact"),
        ("measure.pairing", "read_versions", "read_versions"),
        ("measure.scoring", "score", "score"),
    ],
)
def test_a_released_import_gives_the_public_object(module, name, public_name):
    assert getattr(import_module(f"spanmend.{module}"), name) is getattr(spanmend, public_name)
