import pytest

from connector.foreign.planning import plan_tasks
from connector.foreign.printing import print_plan
from connector.studio.client import Studio
from spanmend.corpus.reading import read_corpus
from spanmend.corpus.writing import render
from spanmend.errors import SpanmendError
from tests.server.support import FOREIGN_CONFIG, foreign_task, make_project, marked
from tests.studio_support import api, sign_up
from tests.support import bracketed, write_conll

LINES = (
    "[Ada]PERSON 's trip to [the United States]GPE ended .",
    "[Jordan]GPE won .",
    "Thank you .",
    "[Acme]ORG is in Peru",
    "Thank you .",
    "北 京 很 大",
)


@pytest.fixture
def corpus(tmp_path):
    return read_corpus([write_conll(tmp_path / "train.conll", *LINES)])


def changed(plan, corpus):
    return {number: bracketed(corpus.sentences[number].tokens, spans) for number, spans in plan.spans.items()}


def added(plan):
    return [bracketed(*new.sentence[:2]) for new in plan.new]


@pytest.mark.parametrize("config", [FOREIGN_CONFIG, None], ids=["project", "export"])
def test_a_task_finds_its_sentence_however_it_is_spaced(corpus, config):
    tasks = [foreign_task("\ufeff [Ada]Person's trip to the [United\xa0States ]GPE ended.")]
    tasks += [foreign_task("[北京]GPE很大", id=2), foreign_task("[Jordan]GPE won.", id=3)]
    plan = plan_tasks(corpus, tasks, config)
    assert changed(plan, corpus) == {0: "[Ada]PERSON 's trip to the [United States]GPE ended .", 5: "[北 京]GPE 很 大"}
    assert [(one.author.name, one.task.id, one.annotation.id) for one in plan.changes[0]] == [("user 1", 1, 11)]
    assert (list(plan.confirmed), plan.new, plan.unplaced) == ([1], [], [])
    assert "Person is read as PERSON." in plan.remarks


def test_a_document_is_cut_into_known_and_new_sentences(corpus):
    document = "[Jordan]Person won. Thank [you]Person. Acme is in [Peru]GPE\n[Yahoo! Japan]GPE grew. Jordan won again."
    plan = plan_tasks(corpus, [foreign_task(document)], FOREIGN_CONFIG)
    assert changed(plan, corpus) == {
        1: "[Jordan]PERSON won .",
        2: "Thank [you]PERSON .",  # its neighbours say which copy it is
        3: "[Acme]ORG is in [Peru]GPE",  # the project has no ORG, so nobody chose to leave Acme unmarked
    }
    assert added(plan) == ["[Yahoo ! Japan]GPE grew .", "Jordan won again ."]
    written = render(corpus.files[0], plan.spans, [new.sentence for new in plan.new])
    assert written.decode().rstrip().endswith("Jordan\tO\nwon\tO\nagain\tO\n.\tO")


def test_a_sentence_that_only_starts_like_a_known_one_is_new(corpus):
    plan = plan_tasks(corpus, [foreign_task("Acme is in [Peru]GPE and Chile")])
    assert (plan.changes, added(plan)) == ({}, ["Acme is in [Peru]GPE and Chile"])


def test_equal_text_in_two_places_is_not_guessed_at(corpus):
    one = plan_tasks(corpus, [foreign_task("Thank [you]Person.")])
    assert not one.changes and "has this text 2 times" in one.unplaced[0].reason
    both = plan_tasks(corpus, [foreign_task("Thank [you]Person.", id=id) for id in (1, 2)])
    assert list(both.changes) == [2, 4]


def test_the_task_before_says_which_copy_is_meant(corpus):
    before = foreign_task("Acme is in Peru", id=7) | {"annotations": []}
    assert list(plan_tasks(corpus, [foreign_task("Thank [you]Person.", id=8), before]).changes) == [4]


def test_annotators_who_differ_change_nothing(corpus):  # label-studio 361
    tasks = [foreign_task("[Jordan]Person won .", "[Jordan]GPE won ."), foreign_task("[Bo]GPE ran", "Bo ran", id=2)]
    plan = plan_tasks(corpus, tasks)
    assert (plan.changes, plan.new) == ({}, [])
    assert [answer.author.name for answer in plan.disagreements[1]] == ["user 1", "user 2"]
    assert "annotators disagree" in plan.unplaced[0].reason


def test_a_skip_is_no_answer_an_emptied_task_is_one_and_a_repeat_is_one_vote(corpus):  # label-studio 279, 1289, 5654
    emptied = foreign_task("Jordan won .") | {"predictions": [41]}
    skipped = foreign_task("Acme is in Peru", id=2)
    skipped["annotations"][0]["was_cancelled"] = True
    plan = plan_tasks(corpus, [emptied, skipped, emptied], FOREIGN_CONFIG)
    assert (plan.spans, len(plan.changes[1]), plan.unanswered) == ({1: ()}, 1, 1)


def test_an_annotators_later_answer_replaces_the_earlier(corpus):
    task = foreign_task("[Jordan]Person won .", "Jordan won .")
    task["annotations"][1] |= {"completed_by": 1, "updated_at": "2024-01-01T00:00:00Z"}
    assert changed(plan_tasks(corpus, [task]), corpus) == {1: "[Jordan]PERSON won ."}


def test_what_cannot_be_placed_says_why(corpus):
    overlapping = foreign_task("[Acme is in Peru]Person", id=1)
    overlapping["annotations"][0]["result"] += marked("Acme is in [Peru]GPE")[1]
    astray = foreign_task("[Jordan]Person won .", id=3)
    astray["annotations"][0]["result"][0]["value"]["text"] = "Ada"
    textless = foreign_task("x", id=4) | {"data": {}}
    tasks = [overlapping, foreign_task("Jordan [won. Thank]GPE you.", id=2), astray, textless]
    plan = plan_tasks(corpus, tasks, FOREIGN_CONFIG)
    reasons = {task: reason for task, _, reason in plan.unplaced}
    assert not plan.changes
    for task, words in enumerate(["overlap", "into the next", '"Ada" is not at', "no text under 'content'"], 1):
        assert words in reasons[task]


def test_an_export_tells_its_nested_text_from_another_and_may_count_bytes(corpus):
    text, regions = marked("[北京]GPE很大")
    regions[0]["value"]["end"] = 6
    task = {"data": {"text": "A longer headline", "story": {"body": text}}, "annotations": [{"result": regions}]}
    assert changed(plan_tasks(corpus, [task]), corpus) == {5: "[北 京]GPE 很 大"}


def test_an_export_whose_regions_fit_two_texts_alike_is_not_guessed_at(corpus):
    task = foreign_task("[Jordan]Person won.")
    task["data"] = {"before": "Jordan won.", "after": "Jordan ran."}
    del task["annotations"][0]["result"][0]["value"]["text"]
    with pytest.raises(SpanmendError, match=r"^The export: the spans fit `before` and `after` equally"):
        plan_tasks(corpus, [task])


def test_a_minimal_export_is_refused(corpus):
    with pytest.raises(SpanmendError, match="not as JSON-MIN"):
        plan_tasks(corpus, [{"text": "Jordan won .", "label": []}])


def test_the_printed_plan(corpus, capsys):
    print_plan(plan_tasks(corpus, [foreign_task("J[ordan]Person won."), foreign_task("To [Lima]CITY", id=2)]), corpus)
    assert capsys.readouterr().out.splitlines() == [
        *("Changes", "  train.conll:11", "    now: [Jordan]GPE won .", "    user 1: [Jordan]PERSON won .", ""),
        *("Not in the corpus", "  To [Lima]CITY", ""),
        *("Remarks", "  Person is read as PERSON.", "  CITY is new to the corpus."),
        *(f"  Nobody in the export marked any {kind}, so those mentions stay." for kind in ("GPE", "ORG")),
        *('  Task 1: "ordan" was widened to whole tokens: "Jordan".', ""),
        "1 sentence changed, 0 confirmed, 0 disputed, 1 new, 0 not placed; 0 tasks not annotated.",
    ]


@pytest.mark.studio
def test_a_real_project_and_its_export_give_the_same_changes(studio, corpus):
    text, regions = marked("[Jordan]Person won.")
    project = make_project(studio, FOREIGN_CONFIG, [{"content": text}, {"content": "Thank you."}])
    reviewer = sign_up(studio)
    task = reviewer.get(f"{studio.url}/api/projects/{project}/next/").json()["id"]
    assert reviewer.post(f"{studio.url}/api/tasks/{task}/annotations/", json={"result": regions}).ok
    plan = plan_tasks(corpus, Studio(studio.url, studio.token).tasks(project), FOREIGN_CONFIG)
    assert changed(plan, corpus) == {1: "[Jordan]PERSON won ."}
    assert plan.unanswered == 1
    assert plan_tasks(corpus, api(studio, "GET", f"/api/projects/{project}/export?exportType=JSON")).spans == plan.spans
