"""A plan as verdicts, so that its changes are applied, counted and withdrawn like any others."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from connector.foreign.plan import Answer, Plan
from connector.studio.remote import RemoteProject
from connector.sync.intake import Intake, is_later
from connector.sync.people import People
from connector.sync.verdicts import provenance
from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Sentence, Spans
from spanmend.corpus.positions import visible
from spanmend.corpus.writing import render
from spanmend.review.record.records import Item, Naming, Retraction, Task, Verdict
from spanmend.review.resolve.resolution import Resolution
from spanmend.review.session import Review

_Place = int | str
"""A sentence's number or, for one that the corpus lacks, its visible text."""


def plan_recording(
    review: Review, plan: Plan, people: People, project: RemoteProject | None, *, append: bool
) -> tuple[Plan, Intake]:
    """What a plan against `review.corrected()` adds to the log, and the plan as it then is. Nothing is stored.

    With `project`, the plan covers all of that project as it is now. An export may be partial, or old.
    """
    return _Recorder(review, plan, people, project).finish(append)


class _Recorder:
    def __init__(self, review: Review, plan: Plan, people: People, project: RemoteProject | None) -> None:
        self._review, self._plan, self._intake = review, plan, Intake()
        number = project.id if project else next((task.project for task in plan.tasks), None)
        self._source = f"project {project.identity if project else number}"
        self._answers: dict[_Place, list[Answer]] = {visible(new.sentence.tokens): new.answers for new in plan.new}
        for sentences in (plan.confirmed, plan.changes, plan.disagreements):
            self._answers.update(sentences.items())
        self._logged: dict[_Place, list[Verdict]] = defaultdict(list)
        """The project's earlier verdicts whose annotations are still there."""
        remotes = {task.identity: task for task in plan.tasks}
        for verdict in review.standing.present:
            task = review.tasks[verdict.task]
            remote, names_no_task = remotes.get(verdict.task_copy), verdict.task_copy == f"project {number}"
            if str(task.source).partition("@")[0] != f"project {number}" or (place := self._place(task)) is None:
                continue
            origins = (note.origin for note in remote.annotations if not note.was_cancelled) if remote else ()
            if verdict.origin in origins or (names_no_task and place in self._answers):  # format 1 kept no ids
                self._logged[place].append(verdict)
                self._intake.note_present(review, verdict)
            elif remote and (project or is_later(remote.updated_at, verdict)):
                self._intake.note_vanished(review, verdict, remote, people)
            elif project and (names_no_task or task.source == self._source):
                self._intake.note_vanished(review, verdict, None, people)

    def finish(self, append: bool) -> tuple[Plan, Intake]:
        plan = self._plan
        news = dict.fromkeys(place for place, answers in self._answers.items() if self._is_news(place, answers))
        giving_way = tuple(verdict.id for place in news for verdict in self._logged[place])
        others = self._review.resolution_with(
            [*self._intake.retractions, Retraction(verdicts=giving_way, time=datetime.now(UTC))]
        )
        new = {visible(one.sentence.tokens): one for one in plan.new}
        unknown = [text for text in new if not self._logged[text] and text not in others.additions]
        updated = [text for text in new if self._logged[text] and text in news]
        items = self._changes([place for place in news if isinstance(place, int)], others)
        items |= self._additions({text: new[text].sentence for text in updated + (unknown if append else [])})
        self._record(items)

        # A sentence that gets no new verdict changes only if an old one has gone.
        overtaken = {
            number: answers
            for number, answers in plan.changes.items()
            if number not in items and others.spans(number) != answers[0].spans
        }
        changes = {number: answers for number, answers in plan.changes.items() if number not in overtaken}
        still_new = [new[text] for text in updated + unknown]
        return replace(plan, changes=changes, overtaken=overtaken, new=still_new), self._intake

    def _changes(self, numbers: Sequence[int], others: Resolution) -> dict[_Place, Item]:
        """The sentences to record: those that the annotators changed, and those with an earlier answer to replace."""
        items: dict[_Place, Item] = {}
        for number in numbers:
            answer = self._answers[number][0]
            seen = _as_it_stood(others, number, answer)
            if self._logged[number] or (number not in self._plan.disagreements and answer.spans != seen):
                items[number] = self._review.item(number).model_copy(update={"shown": seen})
        return items

    def _additions(self, sentences: Mapping[str, Sentence]) -> dict[_Place, Item]:
        """They go to the end of the last training file."""
        files = self._review.original.files
        file = next((file for file in reversed(files) if file.role == "train"), files[-1])
        render(file, {}, list(sentences.values()))  # fails now, and not at every later `apply`, if they do not fit
        return {text: Item.for_addition(file.name, sentence) for text, sentence in sentences.items()}

    def _is_news(self, place: _Place, answers: Sequence[Answer]) -> bool:
        """Whether any of these answers is not in the log yet."""
        news = False
        for answer in answers:
            earlier = self._earlier(place, answer)
            if earlier is None or not self._says_the_same(earlier, answer):
                news = True
            elif earlier.anonymous and not answer.author.anonymous:
                self._intake.other_entries.append(Naming(verdict=earlier.id, reviewer=answer.author.name))
        return news

    def _earlier(self, place: _Place, answer: Answer) -> Verdict | None:
        logged = self._logged[place]
        same_annotation = (verdict for verdict in logged if verdict.origin == answer.annotation.origin)
        same_author = (verdict for verdict in logged if verdict.reviewer == answer.author.name)
        return next(same_annotation, None) or next(same_author, None)

    def _says_the_same(self, verdict: Verdict, answer: Answer) -> bool:
        """Or the answer is an older form of it, from an old export."""
        if verdict.drawn is None:
            return verdict.edits[0].apply(self._review.tasks[verdict.task].items[0].shown) == answer.spans
        saved = answer.annotation.saved_at
        return verdict.drawn == answer.drawn or (saved != verdict.time and not is_later(saved, verdict))

    def _record(self, items: dict[_Place, Item]) -> None:
        """One task for each sentence, with all of its answers. They take the place of the project's earlier ones."""
        withdrawn = self._review.standing.withdrawn
        self._intake.tasks = self._review.draft(
            Task(
                kind="sentence" if isinstance(place, int) else "addition",
                items=(item,),
                source=self._source,
                blind=True,
            )
            for place, item in items.items()
        )
        for place, task in zip(items, self._intake.tasks, strict=True):
            for answer in {answer.author: answer for answer in self._answers[place]}.values():
                earlier = self._earlier(place, answer)
                if earlier and earlier.id in withdrawn and self._says_the_same(earlier, answer):
                    continue
                self._intake.verdicts.append(
                    Verdict(
                        **provenance(task, answer.task, answer.annotation, answer.author),
                        replaces=earlier.id if earlier else None,
                        choice="edit",
                        edits={0: Edit.between(task.items[0].shown, answer.spans)},
                        drawn=answer.drawn,
                    )
                )

    def _place(self, task: Task) -> _Place | None:
        return visible(task.items[0].tokens) if task.kind == "addition" else self._review.locate(task)[0]


def _as_it_stood(resolution: Resolution, number: int, answer: Answer) -> Spans:
    """The sentence with the corrections that the annotator can have seen. To lack a later one is not to undo it."""
    spans, saved = resolution.corpus.sentences[number].spans, answer.annotation.saved_at
    if not (state := resolution.sentences.get(number)):
        return spans
    for part in Edit.between(spans, state.spans).parts():
        made = (change.decision.time for change in state.changes if change.edit.extent.overlaps(part.extent))
        is_shared = tuple(filter(part.extent.overlaps, answer.spans)) == part.added
        if saved is None or is_shared or all(time <= saved for time in made):
            spans = part.apply(spans)
    return spans
