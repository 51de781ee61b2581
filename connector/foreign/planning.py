"""From a foreign project's tasks to a plan. What is in doubt is reported, and never guessed."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from connector.foreign.matching import Passage, SentenceIndex, token_offsets
from connector.foreign.plan import AnnotatorAnswer, NewSentence, Plan, Unplaced
from connector.foreign.tasks import checked_tasks, infer_fields, latest_by_annotator
from connector.studio.remote import Annotation, RemoteTask
from connector.sync.people import People, Person
from ml_backend.fields import Field, match_types, read_fields
from ml_backend.results import Mark, place_marks, read_marks
from ml_backend.suggestions import source_of
from spanmend.corpus.edits import Edit
from spanmend.corpus.formats.records.offsets.regions import regions_on
from spanmend.corpus.model import Corpus, Sentence, Span, Spans, Text
from spanmend.corpus.nesting import first_overlap, outermost
from spanmend.corpus.text.display import phrase
from spanmend.corpus.text.tokenizing import tokenize
from spanmend.progress import Progress, silent


def plan_tasks(
    corpus: Corpus,
    tasks: Iterable[Any],
    label_config: str | None = None,
    people: People | None = None,
    progress: Progress = silent,
) -> Plan:
    """The plan for a project's tasks, or for a parsed JSON export, which comes with no config and no users' names."""
    listed, people = checked_tasks(tasks), people or People()
    fields = infer_fields(listed) if label_config is None else read_fields(label_config)
    planner = _Planner(corpus, {kind for field in fields for kind in field.controls}, label_config is not None)
    planner.plan.tasks = listed
    for done, task in enumerate(listed):
        progress("Matching tasks to sentences", done / len(listed))
        annotations = latest_by_annotator(task, people)
        planner.plan.unanswered += not annotations
        for field in fields:
            planner.add(task, field, annotations)
    return planner.finish()


class _Planner:
    """Gathers every answer about each sentence, and then sees whether they agree."""

    def __init__(self, corpus: Corpus, types: set[str], has_config: bool) -> None:
        self.plan, self._has_config = Plan(), has_config
        self._corpus, self._index = corpus, SentenceIndex(corpus.sentences)
        self._renamed = match_types(types, corpus.type_counts)
        # Annotators could not have marked a type that their project lacks, so their silence deletes none of it.
        # An export does not list the project's types, so only those that it uses are known to be within reach.
        self._out_of_reach = corpus.type_counts.keys() - self._renamed.values()
        self._anyone_nests = False
        """If nobody has put one mention inside another, their silence deletes no nested mention either."""
        self._answers: dict[tuple[int, ...], list[AnnotatorAnswer]] = defaultdict(list)
        self._times_seen: Counter[tuple[int, ...]] = Counter()
        self._new: dict[tuple[str, ...], NewSentence] = {}

    def add(self, task: RemoteTask, field: Field, annotations: Mapping[Person, Annotation]) -> None:
        string = field.text_of(task.data) or ""
        passages = self._index.passages(string)  # also with no annotation: it tells the index where we are
        if not annotations:
            return
        if not passages:
            self.plan.unplaced.append(Unplaced(task.id, "", f"The task has no text under {field.key!r}."))
            return
        marked: list[tuple[AnnotatorAnswer, Sequence[Mark]]] = []
        for author, annotation in annotations.items():
            marks, problem = read_marks(regions_on(field.name, annotation.result or ()), string)
            if problem:  # the other annotators' answers might be the ones that this one disputes
                self.plan.unplaced.append(Unplaced(task.id, string, f"{author.name}: {problem}"))
                return
            marked.append((AnnotatorAnswer(author, task, annotation), _trimmed(marks, string)))
        passages = _join_new_ones(passages, [mark for _, marks in marked for mark in marks])
        shares = [_share_out(marks, passages) for _, marks in marked]
        for place, passage in enumerate(passages):
            own = [(answer, share[place]) for (answer, _), share in zip(marked, shares, strict=True)]
            if reason := self._add_passage(string, passage, own):
                self.plan.unplaced.append(Unplaced(task.id, string[passage.start : passage.end], reason))

    def _add_passage(
        self, string: str, passage: Passage, marked: list[tuple[AnnotatorAnswer, list[Mark]]]
    ) -> str | None:
        start, end, numbers = passage
        edges = [edge for _, marks in marked for mark in marks for edge in mark[:2]]
        if not all(start <= edge <= end for edge in edges):
            return "A mention runs from one of the corpus's sentences into the next."
        if numbers:
            sentence = self._corpus.sentences[numbers[0]]
            if any(self._corpus.sentences[number].tokens != sentence.tokens for number in numbers):
                return "The corpus has this text in several places, cut into different tokens."
            offsets = token_offsets(sentence, string, passage)
        else:
            sentence = tokenize(string[start:end], [edge - start for edge in edges])
            offsets = {token: (start + a, start + b) for token, (a, b) in enumerate(source_of(sentence).offsets)}
        tokens, text = list(offsets), Text(string, tuple(offsets.values()))
        answers = []
        for answer, marks in marked:
            spans, adjustments, problem = place_marks(marks, text, nests=self._corpus.nests)
            if problem:
                return f"{answer.author.name}: {problem}"
            self.plan.remarks += (f"Task {answer.task.id}: {adjustment}" for adjustment in adjustments)
            drawn = tuple(Span(tokens[a], tokens[b - 1] + 1, self._renamed.get(kind, kind)) for a, b, kind in spans)
            self._anyone_nests |= first_overlap(drawn) is not None
            answers.append(answer._replace(drawn=drawn, spans=drawn))
        if numbers:
            self._answers[tuple(numbers)] += answers
            self._times_seen[tuple(numbers)] += 1
        else:
            self._new.setdefault(sentence.tokens, NewSentence(sentence, [])).answers.extend(answers)
        return None

    def finish(self) -> Plan:
        by_sentence: dict[int, list[AnnotatorAnswer]] = defaultdict(list)
        for numbers, answers in self._answers.items():
            wanted = {answer.spans for answer in answers}
            if len(numbers) == 1 or (self._times_seen[numbers] >= len(numbers) and len(wanted) == 1):
                for number in numbers:
                    by_sentence[number] += answers[:1] if len(numbers) > 1 else answers
            elif not all(
                self._keeping(n, spans) == self._corpus.sentences[n].spans for n in numbers for spans in wanted
            ):
                reason = f"The corpus has this text {len(numbers)} times, and nothing says which one is meant."
                self._give_up(self._corpus.sentences[numbers[0]], answers, reason)
        for number, answers in sorted(by_sentence.items()):
            self._settle(number, [answer._replace(spans=self._keeping(number, answer.spans)) for answer in answers])
        for sentence, answers in self._new.values():
            if len({answer.spans for answer in answers}) > 1:
                self._give_up(sentence, answers, "It is not in the corpus, and its annotators disagree.")
            else:
                self.plan.new.append(NewSentence(sentence._replace(spans=answers[0].spans), answers))
        self._remark_on_types()
        return self.plan

    def _settle(self, number: int, answers: list[AnnotatorAnswer]) -> None:
        sentence, spans = self._corpus.sentences[number], answers[0].spans
        if any(answer.spans != spans for answer in answers):
            self.plan.disagreements[number] = answers
        elif spans == sentence.spans:
            self.plan.confirmed[number] = answers
        elif reason := self._corpus.cannot_hold(number, spans):
            self._give_up(sentence, answers, reason)
        else:
            self.plan.changes[number] = answers

    def _keeping(self, number: int, spans: Spans) -> Spans:
        present = self._corpus.sentences[number].spans
        seen = present if self._anyone_nests else outermost(present)
        unseen = (span for span in present if span.type in self._out_of_reach or span not in seen)
        moved = [span for span in spans if span not in present]
        kept = (
            old for old in unseen if Edit(added=tuple(moved)).fits((old,), nests=old not in seen or self._corpus.nests)
        )
        return tuple(sorted({*spans, *kept}))

    def _give_up(self, sentence: Sentence, answers: Sequence[AnnotatorAnswer], reason: str) -> None:
        self.plan.unplaced.append(Unplaced(answers[0].task.id, phrase(sentence.tokens), reason))

    def _remark_on_types(self) -> None:
        written = [*self.plan.spans.values(), *(new.sentence.spans for new in self.plan.new)]
        unknown = {span.type for spans in written for span in spans} - self._corpus.type_counts.keys()
        remarks = [f"{theirs} is read as {ours}." for theirs, ours in sorted(self._renamed.items()) if theirs != ours]
        remarks += (f"{kind} is new to the corpus." for kind in sorted(unknown))
        lack = "The project has no label for" if self._has_config else "Nobody in the export marked any"
        remarks += (f"{lack} {kind}, so those mentions stay." for kind in sorted(self._out_of_reach))
        self.plan.remarks[:0] = remarks


def _trimmed(marks: Iterable[Mark], string: str) -> list[Mark]:
    """Without outer spaces, which would reach out of the sentence. A mark of spaces alone says nothing."""
    selections = ((start, string[start:end], kind) for start, end, kind in marks)
    return [
        (start + len(words) - len(words.lstrip()), start + len(words.rstrip()), kind)
        for start, words, kind in selections
        if words.strip()
    ]


def _touched(mark: Mark, passages: Sequence[Passage]) -> range:
    first = bisect_right(passages, mark[0], key=lambda passage: passage.end)
    return range(first, bisect_right(passages, mark[1] - 1, key=lambda passage: passage.start))


def _share_out(marks: Iterable[Mark], passages: Sequence[Passage]) -> list[list[Mark]]:
    shares: list[list[Mark]] = [[] for _ in passages]
    for mark in marks:
        for place in _touched(mark, passages):
            shares[place].append(mark)
    return shares


def _join_new_ones(passages: Sequence[Passage], marks: Iterable[Mark]) -> list[Passage]:
    """A full stop inside a mention ended no sentence."""
    bridged = {place for mark in marks for place in _touched(mark, passages)[1:]}
    joined: list[Passage] = []
    for place, passage in enumerate(passages):
        if place in bridged and not passage.numbers and not joined[-1].numbers:
            joined[-1] = joined[-1]._replace(end=passage.end)
        else:
            joined.append(passage)
    return joined
