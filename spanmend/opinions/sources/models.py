"""A trained model that the user named: a spaCy pipeline or a Hugging Face token classifier."""

from collections.abc import Callable, Sequence
from functools import cached_property
from importlib.metadata import entry_points
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from re import fullmatch

from spanmend.corpus.model import Corpus, Sentence, Span
from spanmend.corpus.text.display import display, printable
from spanmend.errors import MissingExtra, SpanmendError
from spanmend.opinions.answers import Answers
from spanmend.opinions.source import Briefing, Source, Statement
from spanmend.opinions.sources import hugging_face

type Labeller = Callable[[Sequence[Sentence]], list[Statement]]

_SENTENCES_AT_ONCE = 64
_SPACY_NAME = r"[a-z]{2,3}_(core|ent)_\w+"


class Model(Source):
    is_slow = True

    def __init__(self, name: str, corpus: Corpus, cache: Path | None) -> None:
        self.name, self._sentences = name, corpus.sentences
        installed = entry_points(group="spacy_models", name=name)
        self._is_spacy = bool(installed or fullmatch(_SPACY_NAME, name)) or (Path(name) / "config.cfg").is_file()
        if not self._is_spacy:
            hugging_face.require_libraries()
        elif not find_spec("spacy"):
            raise MissingExtra("spacy")
        versions = (entry.dist.version for entry in installed if entry.dist)
        self._answers = Answers(cache, ["model", *hugging_face.identity(name), *versions], corpus.sentences)

    def at_hand(self) -> list[Statement]:
        return self._answers.stored()

    def consult(self, briefing: Briefing) -> list[Statement] | None:
        if not (numbers := self._answers.unseen(briefing.ranked, _SENTENCES_AT_ONCE)):
            return None
        numbers.sort(key=lambda number: len(self._sentences[number].tokens))  # for less padding
        statements = self._label([self._sentences[number] for number in numbers])
        self._answers.keep(numbers, statements)
        return statements

    @cached_property
    def _label(self) -> Labeller:
        return _spacy_pipeline(self.name) if self._is_spacy else _token_classifier(self.name)


def _spacy_pipeline(name: str) -> Labeller:
    import spacy

    try:
        pipeline = spacy.load(name)
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        remedy = "Install it as spaCy's own manual says, or give a pipeline's folder."
        raise SpanmendError(f"--model: {name!r} could not be loaded ({cause}). {remedy}") from error
    if not any("doc.ents" in pipeline.get_pipe_meta(part).assigns for part in pipeline.pipe_names):
        raise SpanmendError(f"--model: {name!r} finds no entities. Give a pipeline with a component such as `ner`.")

    def label(sentences: Sequence[Sentence]) -> list[Statement]:
        texts = [display(sentence).string for sentence in sentences]
        statements = []
        for text, doc in zip(texts, pipeline.pipe(map(printable, texts)), strict=True):
            # Only the mentions' edges matter, so the pieces between them serve as tokens.
            edges = [0, *(edge for entity in doc.ents for edge in (entity.start_char, entity.end_char)), len(text)]
            spans = tuple(Span(2 * place + 1, 2 * place + 2, entity.label_) for place, entity in enumerate(doc.ents))
            statements.append(Statement(tuple(text[start:end] for start, end in pairwise(edges)), spans))
        return statements

    return label


def _token_classifier(name: str) -> Labeller:
    example = "a token classifier such as dslim/bert-base-NER, a spaCy pipeline"
    transformer = hugging_face.Transformer(name, "AutoModelForTokenClassification", "--model", example)
    tags = [tag for _, tag in sorted(transformer.model.config.id2label.items())]
    if any("classifier" in weight for weight in transformer.untrained):
        raise SpanmendError(f"--model: {name!r} has not been trained to tag. Give it as --encoder.")
    if "O" not in tags:
        raise SpanmendError(
            f"--model: {name!r} has no tag O among {', '.join(tags[:5])}. Name its tags in its config's id2label."
        )

    def label(sentences: Sequence[Sentence]) -> list[Statement]:
        token_lists = [sentence.tokens for sentence in sentences]
        rows = transformer.read(token_lists, lambda inputs: transformer.model(**inputs).logits.softmax(dim=-1))
        return [Statement.of_tags(tokens, tags, own) for tokens, own in zip(token_lists, rows, strict=True)]

    return label
