"""`pull --project` and `pull --export` beside a review: what they change, and what they leave."""

import json

import pytest

from tests.server.support import FOREIGN_CONFIG, foreign_task, make_project, marked
from tests.studio.reviewing import FIXED, LINES, Desk, corrected, pushed, read_back
from tests.studio_support import api
from tests.support import write_conll

UNFIXED = "Talks with [the United States]GPE ended on Monday."
PERSON = "[Jordan]Person won in [Chile]GPE."


class Other:
    """Somebody's own NER project, with the types Person and GPE."""

    def __init__(self, desk, *lines):
        self.desk = desk
        self.id = make_project(desk.studio, FOREIGN_CONFIG, [{"content": marked(line)[0]} for line in lines])
        if not (desk.folder / "corpus.conll").exists():
            write_conll(desk.folder / "corpus.conll", *LINES)

    def annotate(self, reviewer, line):
        text, regions = marked(line)
        tasks = reviewer.call("GET", "/api/tasks/", params={"project": self.id})["tasks"]
        (task,) = (task for task in tasks if task["data"]["content"] == text)
        return reviewer.call("POST", f"/api/tasks/{task['id']}/annotations/", json={"result": regions})

    def pull(self, *options):
        """What it printed, and the corpus as it then is."""
        done = self.desk.run("pull", "corpus.conll", "--project", self.id, *options)
        self.desk.run("apply")
        return done.stdout + done.stderr, read_back(self.desk.folder / "corrected/corpus.conll")


def change(reviewer, given, line):
    reviewer.call("PATCH", f"/api/annotations/{given['id']}/", json={"result": marked(line)[1]})


@pytest.mark.studio
def test_undoing_a_fix_is_a_conflict_and_an_annotation_from_before_the_fix_is_not(desk, reviewers):
    ada, bob, cy = reviewers
    other = Other(pushed(desk), UNFIXED)
    given = other.annotate(bob, UNFIXED)
    ada.answer(desk.task("Talks"), "accept")
    desk.run("pull")
    said, lines = other.pull()
    assert "0 sentences changed, 0 confirmed, 1 left" in said and lines[0] == FIXED[0]
    change(bob, given, UNFIXED)
    said, lines = other.pull()
    assert "1 sentence changed, 0 confirmed" in said and "conflict" in said and lines == LINES
    desk.run("pull")
    cy.answer(desk.tasks("adjudication")[0], "accept")
    assert corrected(desk)[0] == FIXED[0]
    said, lines = other.pull()
    assert "conflict" not in said and lines[0] == FIXED[0]


@pytest.mark.studio
def test_a_project_follows_its_own_updates_and_conflicts_with_another(desk, reviewers):
    ada, bob, _ = reviewers
    one, two = Other(desk, PERSON), Other(desk, PERSON)
    given = one.annotate(ada, "[Jordan]GPE won in [Chile]GPE.")
    assert one.pull()[1][3] == "[Jordan]GPE won in [Chile]GPE ."
    change(ada, given, PERSON)
    assert one.pull()[1][3] == "[Jordan]PERSON won in [Chile]GPE ."
    assert "0 sentences changed, 1 confirmed" in one.pull()[0]
    two.annotate(bob, "[Jordan]GPE won in [Chile]GPE.")
    assert two.pull()[1] == LINES and len(desk.status()["conflicts"]) == 1
    desk.run("withdraw", "--reviewer", ada.email)
    assert one.pull()[1][3] == "[Jordan]GPE won in [Chile]GPE ."


@pytest.mark.studio
@pytest.mark.parametrize("removal", ["by its author", "by a colleague", "with its task"])
def test_a_deleted_annotations_change_goes_with_its_authors_or_the_owners_word(desk, reviewers, removal):
    ada, bob, _ = reviewers
    other = Other(desk, PERSON)
    given = other.annotate(ada, PERSON)
    assert other.pull()[1] != LINES
    if removal == "with its task":
        bob.call("DELETE", f"/api/tasks/{given['task']}/")
    else:
        (ada if removal == "by its author" else bob).delete(given)
    said, lines = other.pull()
    if removal != "by its author":
        assert "withdraw --missing" in said and lines != LINES
        desk.run("withdraw", "--missing")
    assert other.pull()[1] == LINES


@pytest.mark.studio
def test_each_annotator_has_a_verdict_and_a_later_disagreement_holds_the_change_back(desk, reviewers):
    ada, bob, cy = reviewers
    other = Other(desk, PERSON)
    for reviewer in (ada, bob):
        other.annotate(reviewer, PERSON)
    other.pull()
    desk.run("withdraw", "--reviewer", ada.email)
    assert other.pull()[1][3] == "[Jordan]PERSON won in [Chile]GPE ."
    other.annotate(cy, "[Jordan]GPE won in [Chile]GPE.")
    said, lines = other.pull()
    assert "1 disputed" in said and lines == LINES
    assert {name for name, _, status in desk.verdicts() if status == "counts"} == {bob.email, cy.email}


@pytest.mark.studio
def test_a_colleagues_update_is_a_second_verdict_and_an_old_export_revives_none(desk, reviewers):
    ada, bob, _ = reviewers
    other = Other(desk, PERSON)
    given = other.annotate(ada, PERSON)
    export = api(desk.studio, "GET", f"/api/projects/{other.id}/export?exportType=JSON")
    other.pull()
    change(bob, given, "[Jordan]GPE won in [Chile]GPE.")
    assert other.pull()[1] == LINES and len(desk.status()["conflicts"]) == 1
    desk.run("withdraw", "--reviewer", bob.email)
    assert other.pull()[1][3] == "[Jordan]PERSON won in [Chile]GPE ."
    ada.delete(given)
    assert other.pull()[1] == LINES
    assert pull_export(desk, export)[1] == LINES


@pytest.fixture
def offline(tmp_path):
    write_conll(tmp_path / "corpus.conll", *LINES)
    return Desk(tmp_path)


def pull_export(desk, tasks, *options):
    (desk.folder / "export.json").write_text(json.dumps(tasks))
    done = desk.run("pull", "corpus.conll", "--export", "export.json", *options)
    desk.run("apply", "--in-place")
    return done.stdout, read_back(desk.folder / "corpus.conll")


def test_an_export_of_one_type_deletes_no_other(offline):
    tasks = [foreign_task("She met [Ada Lovelace]PER in May."), foreign_task("Ada's report praised Acme.", id=2)]
    said, lines = pull_export(offline, tasks)
    assert lines == (
        LINES[0],
        "Ada 's report praised [Acme]ORG .",
        *LINES[2:4],
        "She met [Ada Lovelace]PERSON in [May]DATE .",
    )
    assert "Nobody in the export marked any ORG" in said


def test_pulling_the_same_answer_again_leaves_the_users_own_edit(offline):
    tasks = [foreign_task(PERSON)]
    pull_export(offline, tasks)
    edited = (*LINES[:3], "[Jordan]GPE won in [Chile]GPE .", LINES[4])
    write_conll(offline.folder / "corpus.conll", *edited)
    assert pull_export(offline, tasks)[1] == edited
    assert offline.status()["verdicts"] == 1


def test_an_older_export_undoes_nothing(offline):
    old, new = foreign_task("[Jordan]GPE won in [Chile]GPE."), foreign_task(PERSON)
    new["annotations"][0]["updated_at"] = "2025-06-01T00:00:00Z"
    for tasks in ([old], [new], [old]):
        lines = pull_export(offline, tasks)[1]
    assert lines[3] == "[Jordan]PERSON won in [Chile]GPE ."


@pytest.mark.parametrize("gap", ["  ", "\t", " \n ", "\xa0 "])
def test_a_quote_whose_spaces_were_collapsed_still_fits(offline, gap):
    task = foreign_task(f"She met [Ada{gap}Lovelace]PERSON in May.")
    task["annotations"][0]["result"][0]["value"]["text"] = "Ada Lovelace"
    assert pull_export(offline, [task])[1][4] == "She met [Ada Lovelace]PERSON in [May]DATE ."


def test_appended_sentences_are_counted_logged_reported_and_withdrawn(offline):
    original = (offline.folder / "corpus.conll").read_bytes()
    tasks = [foreign_task("[Bo]PERSON left [Lima]GPE.")]
    assert pull_export(offline, tasks, "--append", "--preview")[1] == LINES
    for _ in range(2):
        assert pull_export(offline, tasks, "--append")[1] == (*LINES, "[Bo]PERSON left [Lima]GPE .")
    counts = json.loads(offline.run("stats", "--json").stdout)
    assert [counts[name] for name in ("appended_sentences", "appended_mentions", "added")] == [1, 2, 0]
    assert counts["mentions_after"] == counts["mentions_before"] + 2
    assert "Appended sentences" in offline.run("stats").stdout and "[Bo]PERSON left" in offline.run("log").stdout
    for flags, has_text in (([], True), (["--no-text"], False)):
        offline.run("report", "--no-impact", *flags)
        page = (offline.folder / "report.html").read_text()
        assert "Appended sentences" in page and ("[Lima]GPE" in page) == has_text
    offline.run("withdraw", "--reviewer", "user 1")
    pull_export(offline, tasks, "--append")
    assert (offline.folder / "corpus.conll").read_bytes() == original
