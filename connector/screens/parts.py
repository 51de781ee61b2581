"""What the screens of all kinds are made of."""

from typing import Any, NamedTuple

from connector.project.address import ProjectAddress
from connector.screens.config import NO_KEY
from connector.screens.markup import escape
from spanmend.corpus.model import Corpus


class Box(NamedTuple):
    """A line that can be ticked. Answers name it by its number."""

    number: int
    content: str
    ticked: bool
    key: str = NO_KEY

    def as_choice(self) -> dict[str, Any]:
        # The text goes into `html`: in `value`, Label Studio would read "$5" as a reference to the task's data.
        return {"value": str(self.number), "html": self.content, "hotkey": self.key}


class Body(NamedTuple):
    """What one kind of screen shows under the line that all share."""

    head: list[str]
    boxes: list[Box]
    data: dict[str, Any]


def keyed_box(number: int, content: str, key: str, *, ticked: bool) -> Box:
    return Box(number, f'<span class="option"><kbd>{key}</kbd>{content}</span>', ticked, key)


def source_link(corpus: Corpus, number: int, words: str) -> str:
    """Where the corpus is a project: a link to the task that a sentence is from."""
    if not (address := corpus.locate(number)[0].address):
        return ""
    link = ProjectAddress.parse(address).of_task(corpus.sentences[number].record)
    return f'<a href="{escape(link)}" target="_blank" rel="noopener">{escape(words)}</a>'
