"""The corpus's other annotators, where its files hold several people's labels."""

from collections import defaultdict
from dataclasses import dataclass

from spanmend.corpus.model import Corpus
from spanmend.opinions.source import Source, Statement

UNNAMED = "unnamed"


@dataclass
class Annotator(Source):
    name: str
    statements: list[Statement]
    in_corpus_types = True

    def at_hand(self) -> list[Statement]:
        return self.statements


def other_annotators(corpus: Corpus) -> list[Annotator]:
    """Each with the sentences where the corpus has someone else's version."""
    by_name: dict[tuple[str, int], list[Statement]] = defaultdict(list)
    for number, sentence in enumerate(corpus.sentences):
        names = [annotator or UNNAMED for annotator, _ in sentence.versions]
        for position, (_, spans) in enumerate(sentence.versions[1:], 1):
            repeat = names[1:position].count(names[position])  # people whom the file does not tell apart
            by_name[names[position], repeat].append(Statement(sentence.tokens, spans, sentence=number))
    return [Annotator(f"{name} ({repeat + 1})" if repeat else name, own) for (name, repeat), own in by_name.items()]
