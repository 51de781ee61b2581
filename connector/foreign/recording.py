"""A plan as verdicts, so that its changes are applied, counted and withdrawn like any others."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime

from connector.foreign.plan import AnnotatorAnswer, Plan
from connector.studio.remote import RemoteProject
from connector.sync.intake import Intake
from connector.sync.people import People
from connector.sync.verdicts import provenance
from connector.sync.witness import check, is_older
from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Sentence, Spans
from spanmend.corpus.text.positions import visible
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
        self._answers: dict[_Place, list[AnnotatorAnswer]] = {
            visible(new.sentence.tokens): new.answers for new in plan.new
        }
        for sentences in (plan.confirmed, plan.changes, plan.disagreements):
            self._answers.update(sentences.items())
        self._logged: dict[_Place, list[Verdict]] = defaultdict(list)
        """All that the project's annotators have said before, unless they have updated it since."""
        self._recall_earlier_verdicts(number, people, is_whole=project is not None)

    def _recall_earlier_verdicts(self, number: object, people: People, *, is_whole: bool) -> None:
        """Find them by place, and note those that the project has lost, or their authors have deleted."""
        review, standing = self._review, self._review.standing
        remotes = {task.identity: task for task in self._plan.tasks}
        for verdict in standing.verdicts.values():
            task = review.tasks[verdict.task]
            if verdict.id in standing.updated or str(task.source).partition("@")[0] != f"project {number}":
                continue
            remote, place = remotes.get(verdict.task_copy), self._place(task)
            names_no_task = verdict.task_copy == f"project {number}"  # format 1 kept no ids
            if place is not None and (remote or names_no_task):
                self._logged[place].append(verdict)
            if remote:
                has_news = is_whole or not is_older(remote.updated_at, verdict)
            elif names_no_task:
                has_news = is_whole and place not in self._answers
            else:  # its task is gone, unless it came from a project with the same number on another server
                has_news = is_whole and task.source == self._source
            if has_news and verdict.id not in standing.retracted and (mark := check(standing, verdict, remote, people)):
                self._intake.marks.append(mark)

    def finish(self, append: bool) -> tuple[Plan, Intake]:
        plan = self._plan
        news = {place: fresh for place in self._answers if (fresh := self._news(place))}
        giving_way = [self._earlier(place, answer) for place, answers in news.items() for answer in answers]
        updates = Retraction(verdicts=tuple(verdict.id for verdict in giving_way if verdict), time=datetime.now(UTC))
        others = self._review.resolution_with([*self._intake.marks, updates])

        new = {visible(one.sentence.tokens): one for one in plan.new}
        updated = [text for text in new if any(self._earlier(text, answer) for answer in news.get(text, ()))]
        unknown = [text for text in new if text in news and text not in others.additions and text not in updated]
        items = self._changes(news, others)
        items |= self._additions({text: new[text].sentence for text in updated + (unknown if append else [])})
        self._record(items, news)

        # A sentence that gets no new verdict changes only if an old one has gone.
        overtaken = {
            number: answers
            for number, answers in plan.changes.items()
            if number not in items and others.spans(number) != answers[0].spans
        }
        changes = {number: answers for number, answers in plan.changes.items() if number not in overtaken}
        still_new = [new[text] for text in updated + unknown]
        return replace(plan, changes=changes, overtaken=overtaken, new=still_new), self._intake

    def _news(self, place: _Place) -> list[AnnotatorAnswer]:
        """The answers that the log does not have yet, one for each annotator."""
        news = {}
        for answer in self._answers[place]:
            earlier = self._earlier(place, answer)
            if earlier is None or self._supersedes(answer, earlier):
                news[answer.author] = answer
            elif earlier.provisional and not answer.author.provisional:
                self._intake.other_entries.append(Naming(verdict=earlier.id, reviewer=answer.author.name))
        return list(news.values())

    def _earlier(self, place: _Place, answer: AnnotatorAnswer) -> Verdict | None:
        """The last word of the answer's author. Whose name is not certain is known by their annotation."""
        annotation, author = answer.annotation, answer.author
        for verdict in reversed(self._logged[place]):
            is_same_hand = not annotation.was_overwritten or verdict.revision == annotation.revision
            is_uncertain = verdict.provisional or author.provisional
            if verdict.reviewer == author.name or (
                verdict.origin == annotation.origin and is_uncertain and is_same_hand
            ):
                return verdict
        return None

    def _supersedes(self, answer: AnnotatorAnswer, earlier: Verdict) -> bool:
        """An old export or a restored server has older forms, and those of annotations that were deleted since."""
        saved, retracted = answer.annotation.saved_at, self._review.standing.retracted.get(earlier.id)
        if retracted:
            return saved is None or saved > retracted
        if earlier.drawn is None:  # format 1
            return earlier.edits[0].apply(self._review.tasks[earlier.task].items[0].shown) != answer.spans
        return earlier.drawn != answer.drawn and not is_older(saved, earlier)

    def _changes(self, news: Mapping[_Place, list[AnnotatorAnswer]], others: Resolution) -> dict[_Place, Item]:
        """The sentences to record. One that annotators dispute is left out, unless the log has one side of it."""
        items: dict[_Place, Item] = {}
        for number, answers in news.items():
            if isinstance(number, int):
                seen = _as_it_stood(others, number, answers[0])
                is_update = any(self._earlier(number, answer) for answer in answers)
                is_recorded = self._logged[number] or number not in self._plan.disagreements
                if is_update or (is_recorded and any(answer.spans != seen for answer in answers)):
                    items[number] = self._review.item(number).model_copy(update={"shown": seen})
        return items

    def _additions(self, sentences: Mapping[str, Sentence]) -> dict[_Place, Item]:
        """They go to the end of the last training file."""
        files = self._review.original.files
        file = next((file for file in reversed(files) if file.role == "train"), files[-1])
        render(file, {}, list(sentences.values()))  # fails now, and not at every later `apply`, if they do not fit
        return {text: Item.for_addition(file.name, sentence) for text, sentence in sentences.items()}

    def _record(self, items: Mapping[_Place, Item], news: Mapping[_Place, list[AnnotatorAnswer]]) -> None:
        """One task for each sentence, with its new answers."""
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
            for answer in news[place]:
                earlier = self._earlier(place, answer)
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
        """Also where the user has relabelled the sentence since: pulling the same answer again must not undo that."""
        item = task.items[0]
        return visible(item.tokens) if task.kind == "addition" else self._review.locator.find(item.anchor)


def _as_it_stood(resolution: Resolution, number: int, answer: AnnotatorAnswer) -> Spans:
    """The sentence with the corrections that the annotator can have seen. To lack a later one is not to undo it."""
    spans, saved = resolution.corpus.sentences[number].spans, answer.annotation.saved_at
    if not (state := resolution.sentences.get(number)):
        return spans
    for part in Edit.between(spans, state.spans).parts():
        made = (change.decision.time for change in state.changes if change.edit.extent.overlaps(part.extent))
        is_shared = part.stands_in(answer.spans, nests=resolution.corpus.nests)
        if saved is None or is_shared or all(time <= saved for time in made):
            spans = part.apply(spans)
    return spans
