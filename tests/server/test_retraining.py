"""`spanmend backend ADDRESS`: it learns from the project that it serves."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from connector.backend import worker
from connector.backend.retraining import Retraining
from connector.backend.training import TrainingJob, train
from connector.project.watching import ProjectWatch
from ml_backend.model import SpanmendModel
from ml_backend.results import MODEL_VERSION
from spanmend.detect.options import DetectOptions
from spanmend.errors import SpanmendError
from tests.server.support import FOREIGN_CONFIG, foreign_task, make_project, marked, mentions
from tests.studio_support import api, sign_up
from tests.support import PROGRAM, write_conll


def annotate(studio, project, line):
    text, regions = marked(line)
    task = {"data": {"content": text}, "annotations": [{"result": regions}]}
    api(studio, "POST", f"/api/projects/{project}/import", json=[task])


@contextmanager
def running_backend(studio, folder, *arguments):
    """The command, in a process group of its own, which gets a Ctrl-C at the end and must then be empty."""
    environment = os.environ | {"LABEL_STUDIO_API_KEY": studio.token}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [*PROGRAM, "backend", *arguments, "--port", "0"]
    with subprocess.Popen(command, cwd=folder, env=environment, start_new_session=True, **pipes) as backend:
        try:
            assert "The ML backend is at" in backend.stdout.readline(), backend.stderr.read()
            yield backend
        finally:
            os.killpg(backend.pid, signal.SIGINT)
        assert "Traceback" not in backend.stderr.read()
    assert backend.returncode == 0
    with pytest.raises(ProcessLookupError):
        os.killpg(backend.pid, 0)


def await_remark(backend, words):
    for line in backend.stderr:
        assert "keeps its last model" not in line
        if words in line:
            return
    pytest.fail(f"It never said {words!r}.")


@pytest.mark.studio
def test_an_empty_project_gets_a_tagger_and_an_opened_task_gets_the_newer_ones_spans(studio, tmp_path):
    project = make_project(studio, FOREIGN_CONFIG, [{"content": "They met Ada Byron in Peru."}])
    annotator = sign_up(studio)

    def shown():
        task = annotator.get(f"{studio.url}/api/projects/{project}/next/").json()
        return [mentions(prediction, "ner") for prediction in task["predictions"]]

    with running_backend(studio, tmp_path, f"{studio.url}/projects/{project}/data") as backend:
        await_remark(backend, "No task is annotated yet")
        assert shown() == []
        annotate(studio, project, "They met [Ada Byron]Person in May.")
        await_remark(backend, "Trained a tagger on 1 sentence")
        assert shown() == [[("Ada Byron", "Person")]]
        annotate(studio, project, "It rains in [Peru]GPE.")
        await_remark(backend, "Trained a tagger on 2 sentences")
        assert shown() == shown() == [[("Ada Byron", "Person"), ("Peru", "GPE")]]
    assert len(api(studio, "GET", f"/api/predictions/?project={project}")) == 2
    assert api(studio, "GET", f"/api/ml/?project={project}") == []


@pytest.mark.studio
def test_a_run_of_failures_is_told_once_and_loses_no_change(studio, tmp_path, monkeypatch):
    def unreachable(watch):
        raise SpanmendError("The server is down.")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", studio.token)
    monkeypatch.setattr("connector.backend.retraining.RETRY_SECONDS", 0)
    project, told = make_project(studio, FOREIGN_CONFIG), []
    retraining = Retraining(TrainingJob([f"{studio.url}/projects/{project}"], tmp_path / "workspace"), told.append)
    annotate(studio, project, "It rains in [Peru]GPE.")
    for fault in ((ProjectWatch, "has_changed", unreachable), (worker, "_PROGRAM", "raise MemoryError")):
        with monkeypatch.context() as patch:
            patch.setattr(*fault)
            assert retraining.poll(MODEL_VERSION) is retraining.poll(MODEL_VERSION) is None
    assert told == ["The backend keeps its last model, and will try again. The server is down."]
    trained = retraining.poll(MODEL_VERSION)
    assert trained.sentences == 1 and "up to date" in told[1]
    api(studio, "POST", f"/api/projects/{project}/import", json=[{"content": "Nobody has labelled this."}])
    assert retraining.poll(trained.knowledge.version) is None and len(told) == 2


def test_a_model_from_another_process_tags_and_fixes_as_one_from_this(tmp_path):
    (tmp_path / "rules.toml").write_text('[[rule]]\naction = "trim"\nwords = ["Saint"]\nside = "start"\n')
    corpus = write_conll(tmp_path / "train.conll", "[Ada Byron]PERSON flew to [Peru]GPE .")
    job = TrainingJob([corpus], tmp_path / "workspace", detecting=DetectOptions(rules_file=tmp_path / "rules.toml"))
    tasks = [{"data": {"content": "Ada Byron flew."}}, foreign_task("[Saint Bo]Person saw [the United States]GPE")]
    here, apart = (SpanmendModel(FOREIGN_CONFIG, one.knowledge) for one in (train(job), worker.train_apart(job, "")))
    assert here.predict(tasks) == apart.predict(tasks)
    assert mentions(apart.predict(tasks)[1], "ner") == [("Bo", "Person"), ("United States", "GPE")]


def test_a_mistake_in_the_other_process_keeps_its_words(tmp_path):
    with pytest.raises(SpanmendError, match=r"gone\.conll: there is no such"):
        worker.train_apart(TrainingJob([tmp_path / "gone.conll"], tmp_path), "")


def test_an_interruption_of_the_backend_alone_ends_its_training(tmp_path):
    note = tmp_path / "pid"
    os.mkfifo(note)
    endless = "import os, time; open('pid', 'w').write(str(os.getpid())); time.sleep(60)"
    waiting = f"from connector.backend import worker; worker._PROGRAM = {endless!r}; worker.train_apart(None, '')"
    with subprocess.Popen([sys.executable, "-c", waiting], cwd=tmp_path, stderr=subprocess.DEVNULL) as backend:
        training = int(note.read_text())
        backend.send_signal(signal.SIGINT)
    with pytest.raises(ProcessLookupError):
        os.kill(training, 0)


@pytest.mark.studio
def test_files_teach_the_tagger_while_their_project_is_still_empty(studio, tmp_path, monkeypatch):
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", studio.token)
    project = make_project(studio, FOREIGN_CONFIG)
    sources = [write_conll(tmp_path / "train.conll", "To [Peru]GPE ."), f"{studio.url}/projects/{project}"]
    job = TrainingJob(sources, tmp_path / "workspace")
    assert train(job).sentences == 1
    annotate(studio, project, "They met [Ada Byron]Person in May.")
    assert train(job).sentences == 2
