from pathlib import Path

import pytest

from connector.project.address import ProjectAddress
from spanmend.corpus.files.remote import as_address
from spanmend.errors import SpanmendError


@pytest.mark.parametrize(
    ("written", "parts"),
    [
        ("https://studio.example.org/projects/12", ("https://studio.example.org", 12, None)),
        ("http://localhost:8080/projects/12/data?tab=3&task=7#top", ("http://localhost:8080", 12, 3)),
        ("https://example.org/projects/ls/projects/4/settings/?tab=0", ("https://example.org/projects/ls", 4, None)),
    ],
)
def test_an_address_as_the_browser_has_it(written, parts):
    assert ProjectAddress.parse(written) == ProjectAddress.parse(as_address(Path(written))) == parts
    assert ProjectAddress.parse(str(ProjectAddress(*parts))) == parts


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("https://example.org/corpus.conll", "downloaded first"),
        ("https://ada:secret@example.org/projects/1", "must not hold a name or password"),
        ("https://example.org/projects/1/data?tab=eyJ0aXRsZSI", "not saved"),
    ],
)
def test_other_addresses_are_refused(written, message):
    with pytest.raises(SpanmendError, match=message) as refusal:
        ProjectAddress.parse(written)
    assert "secret" not in str(refusal.value)
