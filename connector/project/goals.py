"""What a review wants of each task of its project, and which tasks do not have that yet."""

import json
from collections import defaultdict
from dataclasses import replace

from connector.project.cache import Task, as_export, dumped
from connector.project.journal import Entry, Journal, Written
from connector.project.steps import Goal
from connector.project.stretch import Stretch, meaning
from spanmend.corpus.formats.records.offsets.layout import OffsetLayout
from spanmend.corpus.formats.records.offsets.tasks import ranked_annotations
from spanmend.corpus.model import CorpusFile
from spanmend.corpus.reading import read_again
from spanmend.corpus.writing import render
from spanmend.review.originals.projects import Corrections


class MirrorLines:
    """A mirror has a task on each line, so a few can be read or replaced however many there are."""

    def __init__(self, file: CorpusFile) -> None:
        self._lines = [line.removesuffix(b",") for line in file.data.split(b"\n")[1:-2]]
        self._places = {sentence.record: sentence.line - 2 for sentence in file.layout.sentences}

    def __contains__(self, task: int) -> bool:
        return task in self._places

    def __getitem__(self, task: int) -> Task:
        found: Task = json.loads(self._lines[self._places[task]])
        return found

    def export_with(self, changed: dict[int, Task]) -> bytes:
        new = {self._places[number]: dumped(task) for number, task in changed.items()}
        return as_export(new.get(place) or line.decode() for place, line in enumerate(self._lines))


def find_goals(corrections: Corrections, tasks: MirrorLines, journal: Journal) -> dict[int, Goal]:
    """For each task that has corrections, or holds some."""
    file, layout = corrections.file, corrections.file.layout
    assert isinstance(layout, OffsetLayout)
    numbers = {place: int(file.sentences[place].record or 0) for place in sorted(corrections.changes)}
    reviewed = {number: tasks[number] for number in numbers.values()}
    corrected = _corrected(corrections, reviewed)
    goals: dict[int, Goal] = defaultdict(Goal)
    for place, number in numbers.items():
        path, target, start, end = layout.place_in_task(file.in_layout(place))
        assert path
        was, fixed = (version[number]["annotations"][int(path[1])] for version in (reviewed, corrected))
        goal = goals[number]
        goal.annotation, goal.reviewed, goal.corrected = was["id"], was["result"] or [], fixed["result"]
        goal.stretches[place] = Stretch(target, start, end, corrections.anchors[place])
    for number, entry in journal.entries.items():
        if entry.written and number in tasks:
            goals[number].undecided = _undecided(corrections, entry.written, tasks[number])
    return dict(sorted(goals.items()))


def _corrected(corrections: Corrections, tasks: dict[int, Task]) -> dict[int, Task]:
    """These tasks with their corrections, as the library writes them into an export of only them."""
    if not tasks:
        return {}
    file = corrections.file
    guesses = replace(file.layout.guesses, joins=frozenset())
    few = read_again(file, file.layout.options, guesses, as_export(map(dumped, tasks.values())))
    places = (place for place, sentence in enumerate(file.sentences) if sentence.record in tasks)
    among_few = dict(zip(places, range(len(few.sentences)), strict=True))
    changes = {among_few[place]: spans for place, spans in corrections.changes.items()}
    export = render(few, changes, trimmed=[among_few[place] for place in corrections.trimmed])
    return {task["id"]: task for task in json.loads(export)}


def _undecided(corrections: Corrections, held: Written, task: Task) -> list[Stretch]:
    """The sentences that have changed under what we wrote, so that their verdicts are stale, and not withdrawn."""
    ranked = ranked_annotations(task["annotations"])
    present = (ranked[0][1]["result"] or []) if ranked else []
    return [
        stretch
        for stretch in held.stretches
        if stretch.anchor.words in corrections.rewritten
        or (stretch.anchor.words in corrections.relabelled and not stretch.is_same_in(held.before, present))
    ]


def unmet(goals: dict[int, Goal], journal: Journal) -> dict[int, Goal]:
    """The goals that need a request, as far as we know from the last mirror."""

    def is_met(goal: Goal, entry: Entry) -> bool:
        if (held := entry.written) is None:
            return not goal.stretches
        wanted = [*goal.stretches.values(), *goal.undecided]
        is_same_place = {stretch[:3] for stretch in wanted} == {stretch[:3] for stretch in held.stretches}
        is_same = all(stretch.is_same_in(held.after, goal.corrected) for stretch in goal.stretches.values())
        follows_annotator = not (held.is_ours and goal.stretches) or meaning(held.before) == meaning(goal.reviewed)
        return is_same_place and is_same and follows_annotator

    return {number: goal for number, goal in goals.items() if not is_met(goal, journal.entries.get(number, Entry()))}
