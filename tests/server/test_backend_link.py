import os
import signal
import socket
import subprocess

import pytest

from connector.backend.link import TITLE, linked_backend, offer_backend
from connector.screens.config import review_config
from connector.studio.client import Studio, StudioError
from ml_backend.results import MODEL_VERSION, review_prediction
from ml_backend.server import build_app, serving
from ml_backend.suggestions import Knowledge
from spanmend.detect.kinds import ONTONOTES
from spanmend.detect.rules import RuleSet
from tests.server.support import FOREIGN_CONFIG, make_project, mentions
from tests.studio_support import api, sign_up
from tests.support import PROGRAM, run, write_conll

pytestmark = pytest.mark.studio

RULES = RuleSet.for_types(ONTONOTES)
TEXT = "He left the United States"
DATA = {"text": TEXT, "options": [], "before": "", "after": "", "why_html": "", "spans": [[8, 25, "GPE"]]}


@pytest.fixture
def client(studio):
    return Studio(studio.url, studio.token)


@pytest.fixture
def project(studio):
    return make_project(studio, review_config(ONTONOTES), [{"data": DATA}] * 3, model_version=MODEL_VERSION)


def saved(studio, project):
    """The project's backends, its webhooks and its model version."""
    backends, webhooks = (api(studio, "GET", f"/api/{kind}/?project={project}") for kind in ("ml", "webhooks"))
    version = api(studio, "GET", f"/api/projects/{project}/")["model_version"]
    return [backend["title"] for backend in backends], webhooks, version


def retrieve(studio, project):
    everything = {"selectedItems": {"all": True, "excluded": []}}
    api(studio, "POST", f"/api/dm/actions/?id=retrieve_tasks_predictions&project={project}", json=everything)
    return api(studio, "GET", f"/api/predictions/?project={project}")


def next_task(studio, project):
    return sign_up(studio).get(f"{studio.url}/api/projects/{project}/next/").json()


def test_retrieve_predictions_asks_the_backend_once_and_a_reviewer_gets_the_fix(studio, client, project):
    with linked_backend(client, project, RULES, "secret") as refusal:
        assert not refusal and saved(studio, project) == ([TITLE], [], MODEL_VERSION)
        assert len(retrieve(studio, project)) == len(retrieve(studio, project)) == 3
    assert saved(studio, project) == ([], [], MODEL_VERSION)
    (prediction,) = next_task(studio, project)["predictions"]
    assert mentions(prediction, "label") == [("United States", "GPE")]


@pytest.mark.browser
def test_a_reviewer_accepts_the_backends_fix_in_a_browser_that_calls_nobody_else(studio, client, project, browser):
    with linked_backend(client, project, RULES, "secret"):
        retrieve(studio, project)
    outside = []
    with browser.new_context() as context:
        context.route(lambda url: not url.startswith(studio.url), lambda r: outside.append(r.request.url) or r.abort())
        page = context.new_page()
        page.goto(f"{studio.url}/user/login/?next=/projects/{project}/data")
        page.fill("[name=email]", studio.email)
        page.fill("[name=password]", studio.password)
        page.keyboard.press("Enter")
        page.get_by_text("Label All Tasks").click()
        page.locator(".sentence .htx-highlight", has_text="United States").first.wait_for()
        page.keyboard.press("a")
        with page.expect_response(lambda r: "/annotations" in r.url and r.request.method == "POST") as submitted:
            page.keyboard.press("Enter")
        annotation = submitted.value.json()
    assert mentions(annotation, "label") == [("United States", "GPE")]
    assert [r["value"] for r in annotation["result"] if r["from_name"] == "verdict"] == [{"choices": ["accept"]}]
    assert outside == []


def test_review_goes_on_with_the_backend_down_and_a_stale_one_is_replaced(studio, client):
    tasks = [{"data": DATA, "predictions": [review_prediction(DATA, 0.5)]}]
    project = make_project(studio, review_config(ONTONOTES), tasks)
    with serving(build_app(Knowledge(), "old")) as port:
        assert not offer_backend(client, project, f"http://127.0.0.1:{port}", "old")
    assert mentions(next_task(studio, project)["predictions"][0], "label") == [("the United States", "GPE")]
    with linked_backend(client, project, RULES, "new"):
        assert [backend["state"] for backend in api(studio, "GET", f"/api/ml/?project={project}")] == ["CO"]


def test_a_project_with_no_version_yet_does_not_come_to_depend_on_the_backend(studio, client):
    project = make_project(studio, review_config(ONTONOTES))
    with linked_backend(client, project, RULES, "secret"):
        assert saved(studio, project) == ([TITLE], [], "")


def test_a_wrong_secret_or_a_dead_address_is_one_line_and_leaves_nothing(studio, client, project):
    with serving(build_app(Knowledge(), "right")) as port, socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        for at, words in ((port, "has another secret"), (silent.getsockname()[1], "cannot reach")):
            with linked_backend(client, project, RULES, "wrong", f"http://127.0.0.1:{at}") as refusal:
                assert words in refusal and "\n" not in refusal
                assert saved(studio, project) == ([], [], MODEL_VERSION)


def test_a_refusal_that_comes_after_the_row_is_saved_leaves_nothing(studio, client, project, monkeypatch):
    def refuse_late(*arguments):
        Studio.add_backend(client, *arguments)
        raise StudioError("refused", 403, "URL resolves to a reserved network address")

    monkeypatch.setattr(client, "add_backend", refuse_late)
    with linked_backend(client, project, RULES, "secret") as refusal:
        assert "refuses backends at private addresses" in refusal
        assert saved(studio, project) == ([], [], MODEL_VERSION)


def test_the_command_pre_annotates_another_project_while_it_runs(studio, tmp_path):
    project = make_project(studio, FOREIGN_CONFIG, [{"content": "They met  Ada Byron."}])
    corpus = write_conll(tmp_path / "train.conll", "They met [Ada Byron]PER .", "[Acme]ORG grew .")
    command = [*PROGRAM, "backend", corpus, "--project", str(project), "--url", studio.url, "--port", "0"]
    options = {"cwd": tmp_path, "env": os.environ | {"LABEL_STUDIO_API_KEY": studio.token}, "text": True}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options) as backend:
        try:
            assert "The ML backend is at" in backend.stdout.readline(), backend.stderr.read()
            assert mentions(next_task(studio, project)["predictions"][0], "ner") == [("Ada Byron", "Person")]
        finally:
            backend.send_signal(signal.SIGTERM)
        assert "no label for ORG" in backend.stderr.read()
    assert backend.returncode == 0
    assert saved(studio, project)[:2] == ([], [])


def test_the_command_names_a_missing_or_unsuitable_project(studio, tmp_path):
    images = make_project(studio, '<View><Image name="i" value="$i"/></View>')
    for project, words in ((10**6, "has no project 1000000"), (images, "does not mark named entities")):
        arguments = ("backend", "--project", project, "--url", studio.url)
        assert words in run(*arguments, cwd=tmp_path, env={"LABEL_STUDIO_API_KEY": studio.token}, status=2).stderr
