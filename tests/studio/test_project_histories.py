"""Random histories of a project: whatever people and reviewers do in turn, the last word on a sentence stands."""

import os
import random

import pytest

from spanmend.review.applying import apply_review
from spanmend.review.session import Review
from tests.review.support import answer, ask, withdraw
from tests.studio.projects import Project, retyped

pytestmark = pytest.mark.studio
NAMES, TYPES = ("Ada", "Bo"), ("PER", "ORG", "LOC")


class Story:
    """One task of two sentences, each with one name, and what its corrected version must say."""

    def __init__(self, folder, project, annotators):
        self.folder, self.project, self.annotators = folder / ".spanmend", project, annotators
        self.task = project.add(" ".join(f"[{name}]PER came." for name in NAMES), *annotators)
        self.asked = 0
        Review.open(self.folder, [project.address]).workspace.close()

    def types(self):
        """In the version that counts."""
        annotations = self.project.annotations(self.task)
        counting = next((one for one in annotations if one["ground_truth"]), annotations[0])
        return {
            item["value"]["text"]: item["value"]["labels"][0]
            for item in counting["result"]
            if "labels" in item["value"]
        }

    def apply(self):
        with Review.open(self.folder, refresh=True) as review:
            return apply_review(review, in_place=True).projects[0]

    def decide(self, name, kind):
        with Review.open(self.folder, refresh=True) as review:
            self.asked += 1
            answer(review, ask(review, NAMES.index(name)), "edit", f"[{name}]{kind}", by=f"reviewer {self.asked}")
        return f"reviewer {self.asked}"

    def edit(self, name, kind):
        """In the version that counts."""
        annotations = self.project.annotations(self.task)
        which = next((at for at, one in enumerate(annotations) if one["ground_truth"]), 0)
        self.project.edit(self.task, self.annotators[0], retyped(name, kind), which)

    def withdraw(self, reviewer):
        with Review.open(self.folder) as review:
            withdraw(review, reviewer=reviewer)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SPANMEND_TEST_HISTORIES", 4))))
def test_the_last_word_stands(tmp_path, studio, reviewers, monkeypatch, seed):
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", studio.token)
    dice = random.Random(seed)
    story = Story(tmp_path, Project(studio), reviewers[: 1 + seed % 2])
    by_people = dict.fromkeys(NAMES, "PER")
    verdicts = {name: [] for name in NAMES}
    """Those given since a person last edited the sentence."""
    for _ in range(24):
        name, step = dice.choice(NAMES), dice.choice(("decide", "decide", "edit", "withdraw", "apply", "apply"))
        wanted = {name: given[-1][1] if given else by_people[name] for name, given in verdicts.items()}
        if step == "decide":
            kind = dice.choice([kind for kind in TYPES if kind != wanted[name]])
            verdicts[name].append((story.decide(name, kind), kind))
        elif step == "edit":
            by_people[name], verdicts[name] = f"EVENT{story.asked}{dice.randrange(10**6)}", []
            story.edit(name, by_people[name])
        elif step == "withdraw" and verdicts[name]:
            story.withdraw(verdicts[name].pop()[0])
        elif step == "apply":
            story.apply()
            assert story.types() == wanted
            written = story.project.export()
            story.apply()
            assert story.project.export() == written
