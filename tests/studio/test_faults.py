"""Whatever breaks, every submitted verdict is kept, no task is doubled, and no file is half written."""

import json
import os
import resource
import shutil
import subprocess
import time
from itertools import count

import pytest

from connector import steps
from connector.studio.client import Studio, StudioError
from spanmend.detect.options import DetectOptions
from spanmend.rank.queue import ReviewQueue
from spanmend.review.planning.planner import Planner
from spanmend.review.session import Review
from tests.studio.crashing import crash_repeatedly
from tests.studio.faults import Proxy
from tests.studio.reviewing import FIXED, LINES, Reviewer, corrected, pushed, read_back
from tests.studio_support import api
from tests.support import PROGRAM, write_conll

pytestmark = pytest.mark.studio


@pytest.fixture
def proxy(studio):
    with Proxy(studio.url) as running:
        yield running


@pytest.fixture
def planner(tmp_path):
    corpus = write_conll(tmp_path / "corpus.conll", *(f"Day {n} saw [the Isle{n}]GPE ." for n in range(12)))
    with Review.open(tmp_path / ".spanmend", [corpus]) as review:
        rules = DetectOptions(detector=("rules",), profile="ontonotes")
        yield Planner(review, ReviewQueue.scan(review.original, rules), grouped=False)


def through(proxy, token, timeout=60):
    return Studio(proxy.url, token, timeout=timeout, pauses=(0.01,) * 4)


def test_kill_9_at_random_moments(desk, reviewer):
    assert crash_repeatedly(desk, reviewer, rounds=2, seed=0) > 0


@pytest.mark.parametrize("fault", [413, 429, 502, "answer lost", "timeout"])
def test_a_failing_import_doubles_and_loses_nothing(desk, studio, proxy, planner, fault):
    imports = count()

    def inject(method, path, body, forward):
        if "/import" not in path:
            return None
        if fault == 413:
            return 413 if len(json.loads(body)) > 5 else None
        if next(imports):
            return None
        if fault == "timeout":  # the server goes on with the import after we have given up
            time.sleep(4)
        if fault in ("timeout", "answer lost"):
            forward()
            return "drop"
        return fault

    proxy.fault = inject
    steps.push(planner, through(proxy, studio.token, timeout=3 if fault == "timeout" else 60))
    assert len({task["data"]["key"] for task in desk.tasks()}) == len(desk.tasks()) == 12


def test_a_project_whose_creation_went_unanswered_is_found_again(studio, proxy, planner):
    def inject(method, path, body, forward):
        return "drop" if (method, path) == ("POST", "/api/projects/") and forward().ok else None

    before = api(studio, "GET", "/api/projects/?include=id")["count"]
    proxy.fault = inject
    with pytest.raises(StudioError):
        steps.push(planner, through(proxy, studio.token))
    assert steps.push(planner, through(proxy, studio.token)).sent == 12
    assert api(studio, "GET", "/api/projects/?include=id")["count"] == before + 1


def test_a_pull_outlasts_bad_pages_and_an_expiring_token(desk, studio, proxy, planner, reviewer, monkeypatch):
    monkeypatch.setattr("connector.sync.fetching._BATCH", 2)
    client = through(proxy, Reviewer(studio).call("POST", "/api/token/")["token"])
    steps.push(planner, client)
    for task in desk.tasks()[:7]:
        reviewer.answer(task, "accept")
    # Two listings and the first batch pass, the second batch only at its fourth try, and the third never.
    faults = iter([None, None, None, 504, "drop", 429, None, 401, *[503] * 6])
    proxy.fault = lambda method, path, *_: next(faults, None) if path.startswith("/api/tasks/?") else None
    with pytest.raises(StudioError, match="503"):
        steps.pull(planner.review, client)
    assert planner.review.verdict_count == 4
    assert len(steps.pull(planner.review, client).verdicts) == 3
    assert len(planner.review.resolution.changes) == 7
    assert sum("token/refresh" in path for _, path, _ in proxy.seen) == 2


def test_a_pull_fetches_only_what_changed(desk, studio, proxy, planner, reviewer):
    client = through(proxy, studio.token)
    steps.push(planner, client)
    steps.pull(planner.review, client)
    for answered in (0, 1, 0):
        for task in desk.tasks()[:answered]:
            reviewer.answer(task, "accept")
        proxy.seen.clear()
        steps.pull(planner.review, client)
        listings = [size for _, path, size in proxy.seen if path.startswith("/api/tasks/?")]
        assert len(listings) == 2 + answered
        assert sum(listings[:2]) < 400


@pytest.mark.parametrize("damage", ["tasks", "project", "config", "config in use", "settings", "doubles"])
def test_what_a_reviewer_breaks_is_rebuilt(desk, studio, reviewer, damage):
    project = pushed(desk).project()
    reviewer.answer(desk.task("Talks"), "accept")
    desk.run("pull")
    path = f"/api/projects/{project}/"
    config = reviewer.call("GET", path)["label_config"]
    if damage == "tasks":
        for words in ("Talks", "praised", "Lovelace"):
            reviewer.call("DELETE", f"/api/tasks/{desk.task(words)['id']}/")
    elif damage == "project":
        reviewer.call("DELETE", path)
    elif damage == "settings":
        reviewer.call("PATCH", path, json={"show_collab_predictions": False, "model_version": ""})
    elif damage == "doubles":
        reviewer.call("POST", path + "import", json=[{"data": desk.task("praised")["data"]}])
    else:
        reviewer.call("PATCH", path, json={"label_config": config.replace('value="ORG"', 'value="FIRM"')})
        if damage == "config in use":
            reviewer.answer(desk.task("Jordan"), "edit", "[Jordan]FIRM won in [Chile]GPE .")
    desk.run("pull")
    project, served = desk.project(), []
    assert 'value="ORG"' in reviewer.call("GET", f"/api/projects/{project}/")["label_config"]
    while task := reviewer.next(project):
        assert task["predictions"]
        served.append(reviewer.answer(task, "accept"))
    assert len(served) == 4
    assert corrected(desk) == FIXED


def test_an_export_imported_into_a_rebuilt_project_brings_unpulled_verdicts_back(desk, studio, reviewer):
    reviewer.answer(pushed(desk).task("Talks"), "accept")
    export = api(studio, "GET", f"/api/projects/{desk.project()}/export?exportType=JSON")
    reviewer.call("DELETE", f"/api/projects/{desk.project()}/")
    assert corrected(desk) == LINES
    saved = [{"data": task["data"], "annotations": [{"result": task["annotations"][0]["result"]}]} for task in export]
    api(studio, "POST", f"/api/projects/{desk.project()}/import", json=saved)
    assert corrected(desk)[0] == FIXED[0]
    assert len(desk.tasks()) == 5


def test_a_second_command_is_refused_while_one_talks_to_the_server(desk):
    pushed(desk)
    with Review.open(desk.folder / ".spanmend") as review, review.workspace.exclusive():
        assert "in use" in desk.run("pull", status=2).stderr
        assert "in use" in desk.run("push", status=2).stderr
        assert desk.status()["open_tasks"] == {"sentence": 5}


def test_a_full_disk_leaves_everything_whole(desk, reviewer):
    """A cap on file size makes the system refuse writes part of the way, as a full disk does."""

    def on_full_disk(*command):
        def cap():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        process = desk.start(*command, preexec_fn=cap, stderr=subprocess.PIPE, text=True)
        message = process.communicate()[1]
        assert process.returncode == 2 and "free space" in message and "Traceback" not in message

    reviewer.answer(pushed(desk).task("Talks"), "accept")
    on_full_disk("pull")
    assert corrected(desk)[0] == FIXED[0]
    on_full_disk("apply", "--in-place")
    assert read_back(desk.folder / "corpus.conll") == LINES
    assert sorted(path.name for path in desk.folder.iterdir()) == [".spanmend", "corpus.conll", "corrected"]
    desk.run("apply", "--in-place")
    assert read_back(desk.folder / "corpus.conll")[0] == FIXED[0]


@pytest.mark.skipif(os.geteuid() == 0 and not shutil.which("setpriv"), reason="root can write anywhere")
@pytest.mark.parametrize(("locked", "command"), [(".", ["apply", "--in-place"]), (".spanmend", ["pull"])])
def test_a_read_only_folder_gets_a_clear_error(desk, reviewer, locked, command):
    reviewer.answer(pushed(desk).task("Talks"), "accept")
    if command != ["pull"]:
        desk.run("pull")
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    (desk.folder / locked).chmod(0o500)
    done = subprocess.run(
        [*unprivileged, *PROGRAM, *command], cwd=desk.folder, env=os.environ | desk.env, capture_output=True, text=True
    )
    (desk.folder / locked).chmod(0o700)
    assert done.returncode == 2 and "permissions" in done.stderr and "Traceback" not in done.stderr
    assert read_back(desk.folder / "corpus.conll") == LINES
    assert corrected(desk)[0] == FIXED[0]
