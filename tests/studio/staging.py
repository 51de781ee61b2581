"""Screens of every kind, put on a server without the ranking, so that a test knows just what each one shows."""

from contextlib import contextmanager

from connector.studio.client import Studio
from connector.sync.link import Link
from spanmend.corpus.edits import Edit
from spanmend.review.record.records import Cue, Task
from spanmend.review.session import Review
from tests.support import sentence, write_conll


@contextmanager
def staged(desk, *lines):
    """A review of these lines. The tasks that the block adds to it are pushed when it ends."""
    with Review.open(desk.folder / ".spanmend", [write_conll(desk.folder / "corpus.conll", *lines)]) as review:
        yield review
        link = Link(review, Studio(desk.studio.url, desk.studio.token))
        link.bind()
        link.push()


def ask_list(review, *numbers):
    """A list of the first mention of each of these sentences."""

    def row(number):
        span = review.original.sentences[number].spans[0]
        return review.item(number, None, [Cue(start=span.start, end=span.end, detector="list", reason="It is rare.")])

    return review.add_tasks([Task(kind="list", items=tuple(map(row, numbers)))])[0]


def ask_rows(review, kind, title, fixes, **fields):
    """A group or a range. `fixes` has, by number, each sentence as it would be."""
    spans = review.resolution.spans
    items = tuple(
        review.item(number, Edit.between(spans(number), sentence(new).spans)) for number, new in fixes.items()
    )
    return review.add_tasks([Task(kind=kind, title=title, items=items, **fields)])[0]
