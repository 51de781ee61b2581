"""A review begun with the release, on a real server, goes on with this code. The release comes from git."""

import json
import subprocess

import pytest

from tests.server.support import foreign_task
from tests.studio.reviewing import FIXED, LINES, Desk, corrected, pushed, read_back
from tests.support import ROOT

pytestmark = pytest.mark.studio
FORMAT_1 = "79e8476"
PERSON, PLACE = "[Jordan]PERSON won in [Chile]GPE .", "[Jordan]GPE won in [Chile]GPE ."


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    archive = subprocess.run(["git", "archive", FORMAT_1], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("needs the project's git history")
    folder = tmp_path_factory.mktemp("release")
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    return folder


class ReleasedDesk(Desk):
    def tasks(self, kind="sentences"):
        """The release has a project for each kind of task."""
        return self.listing(self.status()["projects"][kind])


@pytest.fixture
def old(desk, release):
    earlier = ReleasedDesk(desk.folder, desk.studio)
    earlier.env["PYTHONPATH"] = str(release)
    return earlier


def test_decisions_open_tasks_and_unpulled_answers_come_along(old, desk, reviewers):
    ada, bob, cy = reviewers
    pushed(old, "--overlap", 2)
    # Each changes another mention. The release applied both, where today's rule sees a conflict.
    ada.answer(old.task("Lovelace"), "edit", "She met [Ada Lovelace]PERSON in [May]DATE .")
    bob.answer(old.task("Lovelace"), "edit", "She met Ada Lovelace in May .")
    for reviewer, drawn in ((ada, PERSON), (bob, PLACE)):
        reviewer.answer(old.task("Jordan"), "edit", drawn)
    for reviewer in (ada, bob):
        reviewer.answer(old.task("Talks"), "accept")
    ada.answer(praised := old.task("praised"), "accept")
    cy.answer(old.task("Peru"), "keep", "Nothing happened in Peru .")
    old.run("pull")
    (old.folder / "export.json").write_text(json.dumps([foreign_task("[Bo]PERSON left.")]))
    old.run("pull", "--export", "export.json", "--append")
    old.run("apply", "--in-place")
    decided, before = read_back(old.folder / "corpus.conll"), old.status()
    assert decided == (FIXED[0], *LINES[1:4], "She met [Ada Lovelace]PERSON in May .", "[Bo]PERSON left .")
    bob.answer(praised, "accept")
    cy.answer(old.tasks("adjudication")[0], "edit", PLACE)

    del desk.env["LABEL_STUDIO_URL"]
    stored = (desk.folder / ".spanmend/workspace.sqlite").read_bytes()
    after = desk.status()
    assert (desk.folder / ".spanmend/workspace.sqlite").read_bytes() == stored
    same = ("projects", "changed_sentences", "verdicts", "open_tasks", "conflicts", "asked_again")
    assert [after[name] for name in same] == [before[name] for name in same]
    desk.run("apply", "--in-place")
    assert read_back(desk.folder / "corpus.conll") == decided
    assert "Upgrade" in old.run("status", status=2).stderr

    assert desk.run("pull").stdout == "Pulled 2 verdicts.\n"
    assert desk.project() not in before["projects"].values()
    assert cy.work(desk.project(), "keep") == ["Nothing"]
    desk.run("pull")
    assert ada.work(desk.project(), "keep") == ["Nothing"]
    assert corrected(desk) == (*FIXED[:3], PLACE, *decided[4:])
    for reviewer in (ada.email, bob.email, cy.email, "unknown"):
        desk.run("withdraw", "--reviewer", reviewer)
    desk.run("apply", "--in-place")
    assert read_back(desk.folder / "corpus.conll") == LINES


def test_what_the_release_lost_or_left_open_can_be_put_right(old, desk, reviewers):
    ada, bob, cy = reviewers
    task = pushed(old).task("Jordan")
    deleted = ada.answer(old.task("Talks"), "accept")
    ada.answer(task, "edit", PERSON)
    mended = bob.answer(task, "edit", PLACE)
    old.run("pull")
    bob.delete(deleted)
    old.run("pull")
    bob.update(mended, task, "edit", PERSON)
    cy.answer(old.tasks("adjudication")[0], "keep")
    assert corrected(desk) == (*LINES[:3], PERSON, LINES[4])
    desk.run("withdraw", "--retracted", "--undo")
    assert corrected(desk)[0] == FIXED[0]


@pytest.mark.parametrize("afterwards", ["withdrawn", "deleted"])
def test_what_an_adjudication_had_kept_alive_stays(old, desk, reviewers, afterwards):
    ada, bob, cy = reviewers
    task = pushed(old, "--overlap", 2).task("Jordan")
    given = ada.answer(task, "edit", "[Jordan]PERSON won in Chile .")
    bob.answer(task, "edit", "[Jordan]GPE won in Chile .")
    old.run("pull")
    cy.answer(old.tasks("adjudication")[0], "accept")
    old.run("pull")
    ada.delete(given) if afterwards == "deleted" else old.run("withdraw", "--reviewer", ada.email)
    decided = corrected(old)
    assert decided[3] == "[Jordan]PERSON won in Chile ."
    assert corrected(desk) == decided
