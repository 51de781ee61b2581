"""One change in many places, such as renaming a type: as the user's own verdict, or as groups for reviewers."""

import getpass
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import batched

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Span, Text
from spanmend.corpus.text.display import printable
from spanmend.detect.search.occurrences import Occurrence, Query, named_types, occurrences
from spanmend.errors import CorpusError, SpanmendError
from spanmend.review.planning.grouping import GROUP_SIZE
from spanmend.review.planning.workload import with_overlap
from spanmend.review.record.records import BULK, Cue, Item, Task, Verdict
from spanmend.review.session import Review

_NOT_SHOWN = Text("", ())


@dataclass(frozen=True)
class Relabelling:
    """A bulk change that has been worked out. Nothing is stored until `record` or `send_to_review`."""

    review: Review
    title: str
    to: str | None
    edits: dict[int, list[Edit]]
    """By sentence: an edit for each place."""
    left_alone: list[Occurrence]
    """Places where the words are part of a longer mention or, for a deletion, hold a shorter one."""

    @property
    def count(self) -> int:
        return sum(map(len, self.edits.values()))

    def record(self, reviewer: str | None = None) -> Task | None:
        """Log it as one verdict, by default in the name of this computer's user. `withdraw` takes the task's key."""
        if not self.edits:
            return None
        review, sentences = self.review, self.review.original.sentences
        fixes = {n: edits[0] if len(edits) == 1 else Edit.union(edits) for n, edits in self.edits.items()}
        # Nobody reads these items on a screen, and there may be a hundred thousand, so they hold no text.
        items = tuple(
            Item(
                anchor=review.locator.anchor(number),
                line=sentences[number].line,
                text=_NOT_SHOWN,
                original=sentences[number].spans,
                shown=review.resolution.spans(number),
                record=sentences[number].record,
            )
            for number in fixes
        )
        with review.workspace.exclusive():
            review.log.catch_up()
            (task,) = review.draft([Task(kind="group", title=self.title, items=items, source=BULK)])
            name, edits = f"{BULK}/{task.key}", dict(enumerate(fixes.values()))
            who, now = printable(reviewer or getpass.getuser()), datetime.now(UTC)
            verdict = Verdict(id=name, origin=name, task=task.key, reviewer=who, time=now, choice="accept", edits=edits)
            review.log.append([verdict], [task])
        return task

    def send_to_review(self) -> list[Task]:
        """Store groups for the next `review` or `push` to show. A place that waits in one already is left out."""
        review = self.review
        with review.workspace.exclusive():
            review.log.catch_up()
            waiting = {
                (number, item.fix)
                for ballot in review.resolution.ballots
                if ballot.open and not ballot.decided and ballot.task.kind == "group"
                for number, item in zip(review.locate(ballot.task), ballot.task.items, strict=True)
            }
            places = [(n, edit) for n, edits in self.edits.items() for edit in edits if (n, edit) not in waiting]
            # Equal mentions go next to each other, where the odd one out is easiest to see.
            places.sort(key=lambda place: review.original.sentences[place[0]].words(place[1].extent))
            items = (
                review.item(number, edit, [Cue.offering(edit, self.title, detector=BULK, ticked=False)])
                for number, edit in places
            )
            screens = batched(items, GROUP_SIZE, strict=False)
            groups = (Task(kind="group", title=self.title, items=screen, score=1.0) for screen in screens)
            return review.add_tasks(with_overlap(review, groups))


def relabel(review: Review, query: Query, *, to: str | None = None, delete: bool = False) -> Relabelling:
    """Work out how to give all that the query finds the type `to`, or to delete it, in the corpus as it stands now.

    Unless the query names types, `to` also labels the words where they are no mention, or hold shorter ones.
    Where the corpus nests, the mentions inside and around them stay.
    """
    check_action(to, delete=delete)
    sentences = review.original.with_spans(review.resolution.changes).sentences
    known = {*review.original.type_counts, *review.resolution.types}
    types = named_types(query.type, known)
    if to is not None and to not in known:  # `org` means ORG, unless that is the very type being renamed
        to = next((name for name in sorted(known) if name.casefold() == to.casefold() and name not in types), to)
    if to and to not in known and (to == "O" or to.startswith(("B-", "I-"))):
        raise SpanmendError(f"--to {to} is a tag. Give a type, such as PER; to remove mentions, give --delete.")
    edits: dict[int, list[Edit]] = defaultdict(list)
    left_alone = []
    for found in occurrences(sentences, query, types):
        wanted = () if to is None else (Span(found.start, found.end, to),)
        if found.mentions == wanted:
            continue
        if found.type is None and review.original.nests and (addition := Edit(added=wanted)):
            if addition.fits(sentences[found.sentence].spans, nests=True):
                edits[found.sentence].append(addition)
            else:
                left_alone.append(found)
        elif found.type is None and (delete or found.cuts_a_mention):
            left_alone.append(found)
        else:
            edits[found.sentence].append(Edit(found.mentions, wanted))
    for project in (tracked.project for tracked in review.originals.tracked.values() if not tracked.retired):
        if to and edits and project and project.types and to not in project.types:
            raise SpanmendError(
                f"{project.address} has no label {to}, and could not show it. Add it to its config first."
            )
    for number, own in edits.items():
        if problem := review.original.cannot_hold(number, Edit.union(own).apply(sentences[number].spans)):
            path = review.original.locate(number)[0].path
            raise CorpusError(path, f"{problem}. Nothing was changed.", sentences[number].line)
    words = [f"“{phrase}”" for phrase in query.phrase] + [f"/{query.regex}/"] * bool(query.regex)
    subject = " ".join(filter(None, [", ".join(words), ", ".join(types)]))
    return Relabelling(review, printable(f"{subject} → {to or 'not a mention'}"), to, dict(edits), left_alone)


def check_action(to: str | None, *, delete: bool) -> None:
    if (to is None) != delete:
        raise SpanmendError("Say what to do with them: give either --to TYPE or --delete.")
