"""Finding each task's sentences in the corpus as it is today."""

from collections.abc import Mapping
from itertools import islice

from spanmend.corpus.model import Corpus
from spanmend.corpus.text.positions import visible
from spanmend.review.originals.store import Originals
from spanmend.review.record.anchors import CorpusIndex
from spanmend.review.record.records import Item, Task


class Locator:
    """`tasks` are the log's, and may grow."""

    def __init__(self, corpus: Corpus, originals: Originals, tasks: Mapping[str, Task]) -> None:
        self._corpus, self._tasks, self._layer = corpus, tasks, originals.files.layer
        self._versions = {file.name: originals.tracked[file.name].version for file in corpus.files}
        self._tasks_without_inner = originals.files.tasks_without_inner
        self._index = CorpusIndex(corpus)
        self.anchor, self.find = self._index.anchor, self._index.find
        overruled = (entry for file in corpus.files for entry in originals.tracked[file.name].overruled)
        self._overruled = {self._index.find(anchor): tasks_made for anchor, tasks_made in overruled}
        self._order: dict[str, int] = {}
        self._located: dict[str, list[int | None]] = {}
        self._texts: dict[str, set[str]] = {}

    def locate(self, task: Task) -> list[int | None]:
        """The sentence of each item, or None where its tokens or labels have changed since the task was made."""
        if task.key not in self._tasks:  # a draft
            return self._find_all(task, len(self._tasks))
        if task.key not in self._located:
            if len(self._order) < len(self._tasks):
                known = len(self._order)
                self._order.update((key, order) for order, key in enumerate(islice(self._tasks, known, None), known))
            self._located[task.key] = self._find_all(task, self._order[task.question])
        return self._located[task.key]

    def _find_all(self, task: Task, order: int) -> list[int | None]:
        if task.layer != self._layer:
            return [None] * len(task.items)
        return [self._end_of_file(item) if task.kind == "addition" else self._find(item, order) for item in task.items]

    def _find(self, item: Item, order: int) -> int | None:
        number = self._index.find(item.anchor)
        if number is None or order < self._overruled.get(number, 0):
            return None
        if order < self._tasks_without_inner:
            file, place = self._corpus.locate(number)
            return number if file.without_inner(place) == item.original else None
        return number if self._corpus.sentences[number].spans == item.original else None

    def _end_of_file(self, item: Item) -> int | None:
        """The last sentence of the file that a new one is for, unless that file has it by now."""
        for file, end in zip(self._corpus.files, self._corpus.starts[1:], strict=True):
            if file.name == item.anchor.file:
                if file.name not in self._texts:
                    own = (visible(sentence.tokens) for sentence in file.sentences)
                    self._texts[file.name] = {*own, *self._versions[file.name].taken_over}
                return None if visible(item.tokens) in self._texts[file.name] else end - 1
        return None
