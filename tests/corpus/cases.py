"""Files written once for both before and after an edit: `«old→new»` marks what changes."""

import re

from spanmend.corpus.model import Span
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.reading import read_file
from spanmend.corpus.writing import render
from tests.support import bracketed

_CHANGE = re.compile("«(.*?)→(.*?)»", re.DOTALL)


def before(text):
    return _CHANGE.sub(r"\1", text)


def after(text):
    return _CHANGE.sub(r"\2", text)


def read(text, name="corpus.txt", **options):
    data = text if isinstance(text, bytes) else text.encode("utf-8", "surrogateescape")
    return read_file(name, ReadOptions(**options), data=data)


def shown(file):
    return [bracketed(one.tokens, one.spans) for one in file.sentences]


def spans(text):
    """The mentions in `[Bank of [Peru]GPE]ORG`."""
    found, starts = [], []
    for at, word in enumerate(text.split()):
        starts += [at] * len(re.match(r"\[*(?=.)", word)[0])
        found += [Span(starts.pop(), at + 1, kind) for kind in re.findall(r"\]([^\]]+)", word) if starts]
    return tuple(sorted(found))


def assert_edit(text, was, now, name="corpus.txt", encoding="utf-8", **options):
    """The file reads as `was`, and relabelling it as `now` changes just what is marked."""
    file = read(before(text).encode(encoding), name, **options)
    assert shown(file) == was
    assert not any(one.malformed for one in file.sentences)
    assert render(file, dict(enumerate(map(spans, was)))) == file.data
    assert render(file, dict(enumerate(map(spans, now)))) == after(text).encode(encoding)
    return file
