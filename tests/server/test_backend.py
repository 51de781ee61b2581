import subprocess
import sys

import pytest
import requests

from connector.screens.config import review_config
from ml_backend import USER
from ml_backend.base import LabelStudioMLBase
from ml_backend.fields import match_types, read_fields
from ml_backend.model import SpanmendModel
from ml_backend.results import DOUBT, MODEL_VERSION, review_prediction
from ml_backend.server import build_app, serving
from ml_backend.suggestions import Knowledge
from spanmend.corpus.reading import read_corpus
from spanmend.detect.kinds import ONTONOTES
from spanmend.errors import SpanmendError
from tests.server.support import FOREIGN_CONFIG, foreign_task, marked, mentions
from tests.support import write_conll

REVIEW_CONFIG = review_config(ONTONOTES)
TEXT = "He left the United States 's , capital"
DATA = {"text": TEXT, "spans": [[8, 30, "GPE"]]}


def predict(config, *tasks, knowledge=None):
    return SpanmendModel(config, knowledge or Knowledge()).predict(tasks)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    lines = ["[Ada Byron]PERSON flew to [Peru]GPE .", "They met [Ada Byron]PERSON .", "[Acme]ORG is in [Peru]GPE ."]
    path = write_conll(tmp_path_factory.mktemp("corpus") / "train.conll", *lines)
    return Knowledge.from_corpus(read_corpus([path]))


@pytest.fixture(scope="module")
def served():
    with serving(build_app(Knowledge(), "secret", most_bytes=50_000)) as port, requests.Session() as session:
        session.auth, session.url = (USER, "secret"), f"http://127.0.0.1:{port}"
        yield session


@pytest.mark.parametrize("tokens", [None, [[0, 2], [3, 7], [8, 11], [12, 18], [19, 25], [26, 28], [29, 30], [31, 38]]])
def test_the_rules_compose_into_one_fix(tokens):
    (prediction,) = predict(REVIEW_CONFIG, {"data": DATA | {"tokens": tokens}})
    assert issubclass(SpanmendModel, LabelStudioMLBase)
    assert mentions(prediction, "label") == [("United States", "GPE")]
    assert mentions(prediction, "doubt") == [("the United States 's ,", DOUBT)]


@pytest.mark.parametrize(("fixes", "ticked"), [([], []), ([[]], []), ([[[0, 2, "PERSON"]]], [0])])
def test_a_recorded_task_comes_back_as_it_is(fixes, ticked):
    data = DATA | {"fixes": fixes, "ticked": ticked, "key": "abc", "score": 0.7}
    assert predict(REVIEW_CONFIG, {"data": data}) == [review_prediction(data, 0.7)]


def test_a_bad_task_gets_no_prediction_and_spoils_no_other():
    bad = [{}, {"data": None}, {"data": DATA | {"spans": [[8, 99, "GPE"]]}}, {"data": DATA | {"spans": "x"}}]
    *nothing, good = predict(REVIEW_CONFIG, *bad, {"data": DATA})
    assert nothing == [[]] * 4 and mentions(good, "doubt")
    assert predict(FOREIGN_CONFIG, *bad) == [[]] * 4


def test_another_projects_spans_get_the_rules_fixes_under_its_own_names(trained):
    task = foreign_task("😀  [Ada's]Person trip to [the United States]GPE, and [Peru]GPE")
    for knowledge in (None, trained):
        (prediction,) = predict(FOREIGN_CONFIG, task, knowledge=knowledge)
        assert mentions(prediction, "ner") == [("Ada", "Person"), ("United States", "GPE"), ("Peru", "GPE")]
        assert {region["to_name"] for region in prediction["result"]} == {"body"}


@pytest.mark.parametrize("overlapping", [False, True])
def test_spans_that_the_rules_leave_alone_stay_in_the_editor(overlapping):
    text, regions = marked("[New York]GPE")
    regions += marked("New [York]Person")[1] * overlapping
    task = {"data": {"content": text}, "predictions": [41, {"model_version": "theirs", "result": regions}]}
    assert predict(FOREIGN_CONFIG, task)[0]["result"] == regions


def test_raw_text_is_tagged_with_offsets_into_the_untouched_text(trained):
    text = "😀\r\n  They met Ada\xa0Byron.  Acme is in Peru.\n"
    tagged, empty = predict(FOREIGN_CONFIG, {"data": {"content": text}}, {"data": {"content": ""}}, knowledge=trained)
    assert mentions(tagged, "ner") == [("Ada\xa0Byron", "Person"), ("Peru", "GPE")]  # the project has no ORG
    assert all(text[r["value"]["start"] : r["value"]["end"]] == r["value"]["text"] for r in tagged["result"])
    assert empty["result"] == []
    assert predict(FOREIGN_CONFIG, {"data": {"content": text}}) == [[]]


@pytest.mark.parametrize(
    ("lines", "raw"),
    [
        (
            ["[王小明]Person 昨天 去 了 [北京]GPE 。", "[上海]GPE 欢迎 [李华]Person 。"],
            "[李华]Person昨天去了[上海]GPE。",
        ),
        (
            ["[田中]Person さん は [東京]GPE に 住む 。", "[大阪]GPE で [山本]Person に 会う 。"],
            "[山本]Personさんは[大阪]GPEに住む。",
        ),
        (
            ["[김민수]Person 는 [서울]GPE 에 산다 .", "[부산]GPE 에서 [박지영]Person 을 만났다 ."],
            "[박지영]Person은 [서울]GPE에 산다.",
        ),
        (["[สมชาย]Person ไป [เชียงใหม่]GPE", "วันนี้ [มาลี]Person อยู่ [ภูเก็ต]GPE"], "[มาลี]Personไป[เชียงใหม่]GPE"),
        (
            ["[Jean-Luc]Person did n't join the [U.S.-led]GPE talks ."],
            "[Jean-Luc]Person didn't join the [U.S.-led]GPE talks.",
        ),
    ],
    ids=["Chinese", "Japanese", "Korean", "Thai", "English"],
)
def test_raw_text_is_tagged_however_the_corpus_cuts_its_words(tmp_path, lines, raw):
    knowledge = Knowledge.from_corpus(read_corpus([write_conll(tmp_path / "train.conll", *lines)]))
    text, regions = marked(raw)
    (prediction,) = predict(FOREIGN_CONFIG, {"data": {"content": text}}, knowledge=knowledge)
    assert mentions(prediction, "ner") == mentions({"result": regions}, "ner")


def test_configs_with_several_controls_and_nested_data():
    config = """<View><Text name="t" value="$doc.body"/><Text name="aside" value="$aside"/>
      <Labels name="a" toName="t"><Label value="X"/></Labels>
      <Labels name="b" toName="t"><Label value="Y"/></Labels></View>"""
    (field,) = read_fields(config)
    assert field.controls == {"X": "a", "Y": "b"}
    assert field.text_of({"doc": {"body": "here"}}) == field.text_of({"$undefined$": "here"}) == "here"
    with pytest.raises(SpanmendError, match="needs a Labels tag"):
        read_fields('<View><Image name="i" value="$i"/></View>')


def test_types_are_matched_by_name_only_where_that_is_plain():
    assert match_types(["PER", "ORG", "MISC"], ["Person", "ORG", "Company"]) == {"PER": "Person", "ORG": "ORG"}
    assert match_types(["SONG", "BOOK"], ["WORK_OF_ART"]) == {}


def test_the_protocol(served):
    assert requests.get(f"{served.url}/health").json()["status"] == "UP"
    assert served.post(f"{served.url}/setup", json={"schema": REVIEW_CONFIG}).json() == {"model_version": MODEL_VERSION}
    tasks = [{"data": DATA}, {"data": {"text": "\ud83d", "spans": []}}]
    results = served.post(f"{served.url}/predict", json={"label_config": REVIEW_CONFIG, "tasks": tasks}).json()[
        "results"
    ]
    assert len(results) == 2 and results[0] == predict(REVIEW_CONFIG, tasks[0])[0]
    assert served.post(f"{served.url}/webhook", json={"action": "START_TRAINING"}).json() == {}


@pytest.mark.parametrize("path", ["setup", "predict", "webhook"])
@pytest.mark.parametrize("auth", [None, (USER, "wrong"), (USER, "")])
def test_nothing_is_answered_without_the_secret(served, path, auth):
    assert requests.post(f"{served.url}/{path}", json={"schema": REVIEW_CONFIG}, auth=auth).status_code == 401


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        (b"{", 400, "not JSON"),
        (b'{"tasks": []}', 400, "label_config"),
        (b'{"label_config": "<View"}', 400, "not XML"),
        (b" " * 60_000, 413, "Send fewer tasks"),
        (iter([b" " * 30_000] * 2), 413, "Send fewer tasks"),
    ],
    ids=["not JSON", "no config", "bad config", "too large", "too large, in chunks"],
)
def test_a_bad_request_is_told_why(served, body, status, words):
    response = served.post(f"{served.url}/predict", data=body)
    assert (response.status_code, words in response.json()["error"]) == (status, True)


def test_a_projects_model_is_built_once(served, monkeypatch):  # label-studio-ml-backend 164
    built = []
    monkeypatch.setattr("ml_backend.server.SpanmendModel", lambda *given: built.append(1) or SpanmendModel(*given))
    for _ in range(50):
        assert served.post(f"{served.url}/predict", json={"label_config": FOREIGN_CONFIG, "tasks": [{}]}).ok
    assert built == [1]


def test_importing_the_model_loads_neither_torch_nor_flask(tmp_path):
    (tmp_path / "torch").mkdir()
    (tmp_path / "torch" / "__init__.py").write_text("raise SystemExit('torch was imported')")
    check = (
        "import sys, ml_backend.server; print({'flask', 'torch', 'torch.multiprocessing', 'numba'} & {*sys.modules})"
    )
    done = subprocess.run([sys.executable, "-c", check], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "set()\n", done.stderr
