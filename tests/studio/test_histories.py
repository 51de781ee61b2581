"""Random histories on a real server and real files, beside a simple model of what must stand."""

import os
from dataclasses import dataclass
from itertools import count

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from connector import steps
from connector.studio.client import Studio
from connector.sync.link import Link
from spanmend.review.applying import apply_review
from spanmend.review.record.records import Task
from spanmend.review.session import Review
from tests.review.support import now_reads, withdraw
from tests.studio.faults import back_up, restore
from tests.studio.reviewing import read_back
from tests.studio_support import api
from tests.support import write_conll

SENTENCES = range(3)
ORIGINAL = ("ORG", "PER")
people = st.sampled_from(["ada", "bob"])
results = st.sampled_from([("PER", "PER"), ("PER", "PER"), ("PER", "ORG"), ORIGINAL])
picks = st.integers(0, 99)


def line(number, types):
    return f"[Ann{number}]{types[0]} met [Bo{number}]{types[1]}"


@dataclass(eq=False)
class Said:
    person: str
    sentence: int
    annotation: str
    result: tuple
    withdrawn: bool = False


class History(RuleBasedStateMachine):
    """Every step is followed by a pull. Each task needs both reviewers."""

    def __init__(self, server, folder):
        super().__init__()
        self.server, self.folder, self.client = server, folder, Studio(server.url, server.token)
        self.corpus = write_conll(folder / "corpus.conll", *(line(number, ORIGINAL) for number in SENTENCES))
        self.said, self.overruled, self.inserted = [], set(), []
        with Review.open(folder / "work", [self.corpus]) as review:
            review.add_tasks(Task(kind="sentence", items=(review.item(number),), needed=2) for number in SENTENCES)
            link = Link(review, self.client)
            link.bind()
            link.push()
            self.project = link.projects.known["sentences"].id
        self.backups = [back_up(server)]

    # The model

    def last_word(self, person, sentence):
        own = [said for said in self.said if (said.person, said.sentence, said.withdrawn) == (person, sentence, False)]
        return own[-1] if own else None

    def expected(self, sentence):
        first, second = (self.last_word(person, sentence) for person in ("ada", "bob"))
        if not (first and second) or sentence in self.overruled:
            return line(sentence, ORIGINAL)
        return line(
            sentence, [a if a == b else old for a, b, old in zip(first.result, second.result, ORIGINAL, strict=True)]
        )

    def hear(self, person, task, given, result):
        sentence, annotation = int(task["data"]["text"][3]), given["created_at"]
        earlier = next((said for said in self.said if (said.person, said.annotation) == (person, annotation)), None)
        if earlier and earlier.result == result and earlier.withdrawn:
            return  # saving it again does not overrule the owner
        self.said = [*(said for said in self.said if said is not earlier), Said(person, sentence, annotation, result)]

    def retract(self, person, annotation):
        """With it goes what it had replaced, if that is no longer on the server for its author to delete."""
        there = {given["created_at"] for _, given in self.annotations()}
        for deleted in [said for said in self.said if (said.person, said.annotation) == (person, annotation)]:
            last = self.last_word(person, deleted.sentence)
            self.said = [
                said
                for said in self.said
                if said is not deleted
                and (
                    (said.person, said.sentence) != (person, deleted.sentence)
                    or said.annotation in there
                    or said is last
                    or said.withdrawn
                )
            ]

    # What people do

    def tasks(self):
        listed = api(self.server, "GET", "/api/tasks/", params={"project": self.project, "fields": "all"})["tasks"]
        return [task for task in listed if task["data"]["kind"] == "sentence"]

    def annotations(self):
        return [(task, given) for task in self.tasks() for given in task["annotations"] if not given["was_cancelled"]]

    @rule(persons=st.lists(people, min_size=1, max_size=2, unique=True), pick=picks, result=results)
    def answer(self, persons, pick, result):
        for person in persons if (tasks := self.tasks()) else ():
            task = tasks[pick % len(tasks)]
            given = getattr(self.server, person).answer(task, "edit", line(task["data"]["text"][3], result))
            self.hear(person, task, given, result)

    @precondition(lambda self: self.said)
    @rule(person=people, pick=picks, result=results)
    def update(self, person, pick, result):
        if found := self.annotations():
            task, given = found[pick % len(found)]
            getattr(self.server, person).update(given, task, "edit", line(task["data"]["text"][3], result))
            self.hear(person, task, given, result)

    @precondition(lambda self: self.said)
    @rule(person=people, pick=picks)
    def delete(self, person, pick):
        if found := self.annotations():
            _, given = found[pick % len(found)]
            getattr(self.server, person).delete(given)
            self.retract(person, given["created_at"])

    @precondition(lambda self: self.said)
    @rule(pick=picks)
    def back_up_and_restore(self, pick):
        self.backups.append(back_up(self.server))
        restore(self.server, self.backups[pick % len(self.backups)])

    @precondition(lambda self: self.said)
    @rule(pick=picks, undo=st.booleans())
    def withdraw(self, pick, undo):
        person = self.said[pick % len(self.said)].person
        with Review.open(self.folder / "work") as review:
            withdraw(review, reviewer=getattr(self.server, person).email, undo=undo)
        for said in self.said:
            said.withdrawn = not undo if said.person == person else said.withdrawn

    @rule(undo_one=st.booleans())
    def edit_the_file(self, undo_one):
        lines = list(read_back(self.corpus)[len(self.inserted) :])
        changed = [number for number in SENTENCES if lines[number] != line(number, ORIGINAL)]
        if undo_one and len(changed) > 1:
            lines[changed[0]] = line(changed[0], ORIGINAL)
            self.overruled.add(changed[0])
        else:
            self.inserted.append(f"[New{len(self.inserted)}]ORG came")
        write_conll(self.corpus, *self.inserted, *lines)

    @rule(in_place=st.booleans())
    def apply(self, in_place):
        with Review.open(self.folder / "work") as review:
            (written,) = apply_review(review, self.folder / "out", in_place=in_place).paths
        expected = write_conll(self.folder / "expected", *self.inserted, *map(self.expected, SENTENCES))
        assert written.read_bytes() == expected.read_bytes()

    @invariant()
    def the_record_agrees_with_the_model(self):
        with Review.open(self.folder / "work") as review:
            steps.pull(review, self.client)
            assert [now_reads(review, len(self.inserted) + n) for n in SENTENCES] == list(map(self.expected, SENTENCES))
            credited = [
                (verdict.reviewer, int(review.tasks[verdict.task].items[0].text.string[3]))
                for verdict in review.standing.with_status("counts")
            ]
        owed = {(getattr(self.server, said.person).email, said.sentence) for said in self.said if not said.withdrawn}
        assert sorted(credited) == sorted(owed)


@pytest.mark.studio
def test_whatever_happens_the_right_verdicts_stand(fragile, tmp_path):
    folders = (tmp_path / str(number) for number in count())
    histories = int(os.environ.get("SPANMEND_TEST_HISTORIES", 6))
    run_state_machine_as_test(
        lambda: History(fragile, next(folders)),
        settings=settings(
            max_examples=histories,
            stateful_step_count=25,
            phases=[Phase.generate],  # shrinking would replay a history on the server hundreds of times
            suppress_health_check=list(HealthCheck),
        ),
    )
