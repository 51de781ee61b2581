"""The sources that a user named, and their opinions so far."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from queue import SimpleQueue
from threading import Event, Thread

from spanmend.corpus.model import Corpus
from spanmend.corpus.nesting import first_overlap
from spanmend.corpus.schemes import token_by_token
from spanmend.errors import CorpusError, SpanmendError
from spanmend.opinions.aligning import Aligner
from spanmend.opinions.opinion import Opinion, versions_of
from spanmend.opinions.source import Briefing, Source, Statement
from spanmend.opinions.sources.annotators import Annotator
from spanmend.opinions.sources.language_model import LanguageModel
from spanmend.opinions.sources.predictions import Predictions
from spanmend.opinions.type_mapping import TypeMapping, map_types
from spanmend.progress import Progress, silent

_STOPPING_SECONDS = 3.0


@dataclass(eq=False)
class Member:
    source: Source
    statements: dict[int, Statement] = field(default_factory=dict)
    """By sentence, on the corpus's tokens."""
    strays: int = 0
    """Its statements about text that the corpus does not have."""
    is_through: bool = False
    trouble: str | None = None
    """Why it stopped early."""
    opinion: Opinion | None = None


class Panel:
    def __init__(self, corpus: Corpus, sources: Sequence[Source], overrides: TypeMapping) -> None:
        self._corpus, self._overrides, self._aligner = corpus, overrides, Aligner(corpus.sentences)
        self.members = [Member(source, is_through=not source.is_slow) for source in sources]
        self._arrivals: SimpleQueue[tuple[Member, Sequence[Statement]]] = SimpleQueue()
        self._stop = Event()
        self._workers: list[Thread] = []
        for member in self.members:
            self._take(member, list(member.source.at_hand()))
            if isinstance(member.source, Predictions):
                self._check(member, member.source)

    @property
    def opinions(self) -> list[Opinion]:
        return [member.opinion for member in self.members if member.opinion]

    def consult(self, briefing: Briefing, progress: Progress = silent) -> None:
        """Have each slow source finish. If a language model fails, that is noted as trouble. Others raise."""
        for member in self.members:
            source, heard = member.source, 0
            expected = source.left_to_ask if isinstance(source, LanguageModel) else len(briefing.ranked)
            try:
                while not member.is_through:
                    progress(f"Asking {source.name}", min(heard / max(expected, 1), 1))
                    heard += self._step(member, briefing)
            except SpanmendError as error:
                if not isinstance(source, LanguageModel):
                    raise
                member.is_through, member.trouble = True, str(error)

    def start(self, briefing: Callable[[], Briefing]) -> None:
        """Have the slow sources work in the background, each time from the latest briefing."""

        def work(member: Member) -> None:
            try:
                while not (member.is_through or self._stop.is_set()):
                    self._step(member, briefing())
            except Exception as error:  # whatever a model's library raises, the review must go on
                member.trouble, member.is_through = str(error) or type(error).__name__, True

        self._workers = [Thread(target=work, args=[one], daemon=True) for one in self.members if not one.is_through]
        for worker in self._workers:
            worker.start()

    def stop(self) -> None:
        """A step that is under way gets a moment to end, so that its answers are kept."""
        self._stop.set()
        for worker in self._workers:
            worker.join(_STOPPING_SECONDS)

    def gather(self) -> bool:
        """Take what has arrived into the opinions. False if nothing has."""
        arrived: dict[Member, list[Statement]] = {}
        for _ in range(self._arrivals.qsize()):
            member, statements = self._arrivals.get()
            arrived.setdefault(member, []).extend(statements)
        for member, statements in arrived.items():
            self._take(member, statements)
        return bool(arrived)

    def _step(self, member: Member, briefing: Briefing) -> int:
        statements = member.source.consult(briefing)
        if statements:
            self._arrivals.put((member, statements))
        member.is_through = statements is None
        return len(statements or ())

    def _take(self, member: Member, statements: Sequence[Statement]) -> None:
        aligned, strays = self._aligner.align(statements)
        if self._corpus.layer_kind == "tags":
            aligned = {number: one._replace(spans=token_by_token(one.spans)) for number, one in aligned.items()}
        member.statements |= aligned
        member.strays += strays
        if not member.statements:
            return
        source, sentences, types = member.source, self._corpus.sentences, set(self._corpus.type_counts)
        mapping: TypeMapping
        if source.in_corpus_types:
            types |= {
                span.type for one in member.statements.values() for span in one.spans if isinstance(source, Annotator)
            }
            mapping = {name: [name] for name in types}
        else:
            labellings = ((sentences[number].spans, one.spans) for number, one in member.statements.items())
            mapping = map_types(labellings, types, self._overrides)
        known = {name for names in mapping.values() for name in names}
        is_annotator = isinstance(source, Annotator)
        nests = self._corpus.nests and (
            is_annotator or any(first_overlap(one.spans) for one in member.statements.values())
        )
        versions = versions_of(sentences, member.statements, mapping, known, nests=nests)
        shown_mapping = None if source.in_corpus_types else mapping
        member.opinion = Opinion(source.name, versions, shown_mapping, is_annotator, nests)

    def _check(self, member: Member, source: Predictions) -> None:
        sentences, given = self._corpus.sentences, member.statements
        if not given:
            raise CorpusError(
                source.path, "none of its sentences is in the corpus. Give predictions for the same text."
            )
        if len(given) == len(sentences) and all(
            one.spans == sentences[number].spans and not one.probabilities for number, one in given.items()
        ):
            raise CorpusError(
                source.path, "its tags are the corpus's own. Give a file whose only tag column is the model's."
            )
