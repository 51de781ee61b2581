import base64
import os
import signal
import socket
import sqlite3
import stat
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import requests

from connector.embedded import TASK_LOCK_SECONDS, EmbeddedServer, running_server
from spanmend.errors import SpanmendError
from tests.server.support import make_project
from tests.studio_support import api, listening, log_in, sign_up

pytestmark = pytest.mark.studio

OTHER_ADDRESS = "127.0.0.2" if sys.platform == "linux" else "127.0.0.1"
CONFIG = '<View><Text name="text" value="$text"/><Labels name="label" toName="text"><Label value="X"/></Labels></View>'
REFUSAL = "connects only to its owner's ML backend"
S3_KEYS = {"bucket": "bucket", "aws_access_key_id": "made-up", "aws_secret_access_key": "made-up"}
OWNER = """
import os, signal, sys, time
from pathlib import Path
from connector.embedded import EmbeddedServer
signal.signal(signal.SIGINT, lambda *_: print("interrupted", flush=True))
server = EmbeddedServer(Path(sys.argv[1])).start()
server.wait()
if os.fork() == 0:  # a worker that outlives us, and holds our end of the server's input
    time.sleep(60)
    os._exit(0)
print(server.url, flush=True)
time.sleep(60)
"""


def is_listening(url):
    with socket.socket() as probe:
        return probe.connect_ex((urlsplit(url).hostname, urlsplit(url).port)) == 0


def whoami(url, session):
    return session.get(f"{url}/api/current-user/whoami").json().get("email")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def shared(home):
    """A shared server, started on a new machine by a user whose environment is full of Label Studio's names."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(home / "cache"))
        patch.setenv("HOME", str(home))
        for name, value in {"HOST": "http://127.0.0.1:1/x", "DEBUG": "true", "DJANGO_DB": "mysql"}.items():
            patch.setenv(name, value)
        patch.setenv("LABEL_STUDIO_DATABASE_NAME", str(home / "their.sqlite3"))
        server = EmbeddedServer(home / "server", OTHER_ADDRESS).start()
    with server:
        server.steps = []
        server.wait(lambda step, share: server.steps.append(step))
        yield server


def test_the_first_start_leaves_a_template_with_no_user_and_no_secret(shared, home):
    assert "Setting up Label Studio's database" in shared.steps
    (template,) = home.rglob("label-studio-*.sqlite3")
    with closing(sqlite3.connect(template)) as database:
        tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        filled = {table for table in tables if database.execute(f"SELECT 1 FROM {table}").fetchone()}
    assert filled == {"django_migrations", "django_content_type", "auth_permission", "sqlite_sequence"}


def test_two_starts_at_once_mend_a_damaged_template(shared, home, tmp_path, monkeypatch):
    (template,) = home.rglob("label-studio-*.sqlite3")
    sound = schema(template)
    template.write_bytes(template.read_bytes()[:50_000])
    monkeypatch.setattr("connector.embedded.server.user_cache_path", lambda name: template.parent)
    with EmbeddedServer(tmp_path / "one") as one, EmbeddedServer(tmp_path / "two") as two:
        for server in (one, two):
            server.wait()
            assert api(server, "GET", "/api/projects/")["count"] == 0
    assert schema(template) == sound


def test_the_users_environment_does_not_reach_the_server(shared, home):
    assert not (home / "their.sqlite3").exists()
    assert "127.0.0.1:1/x" not in requests.get(f"{shared.url}/user/login/").text
    assert {path.name for path in home.iterdir()} <= {"cache", "server", "Library"}


def test_one_workspaces_secrets_fail_on_another(shared, studio):
    assert (
        requests.get(f"{shared.url}/api/projects/", headers={"Authorization": f"Token {studio.token}"}).status_code
        == 401
    )
    assert shared.password != studio.password


def test_two_workspaces_in_one_browser_do_not_log_each_other_out(shared, studio):
    browser = log_in(studio.url, studio.email, studio.password)
    log_in(shared.url, shared.email, shared.password, browser)
    assert whoami(studio.url, browser) == whoami(shared.url, browser) == shared.email


def test_a_colleague_signs_up_at_the_shared_address_and_only_with_the_link(shared):
    assert shared.public_url == shared.url.replace("127.0.0.1", OTHER_ADDRESS)
    colleague = sign_up(shared, url=shared.public_url)
    assert whoami(shared.public_url, log_in(shared.public_url, colleague.email, colleague.password)) == colleague.email
    with requests.Session() as stranger:
        stranger.get(page := f"{shared.public_url}/user/signup/")
        form = {
            "email": "x@example.com",
            "password": "long enough",
            "csrfmiddlewaretoken": stranger.cookies["csrftoken"],
        }
        assert stranger.post(page, form).status_code == 403


def test_unshared_it_listens_on_loopback_alone_and_answers_to_its_own_names(studio):
    assert OTHER_ADDRESS == "127.0.0.1" or not is_listening(studio.url.replace("127.0.0.1", OTHER_ADDRESS))
    assert requests.get(f"{studio.url}/health/", headers={"Host": "localhost"}).ok
    assert requests.get(f"{studio.url}/user/login/", headers={"Host": "elsewhere.example"}).status_code == 400


def test_no_secret_is_in_the_log_or_readable_by_others(shared):
    invitation = api(shared, "GET", "/api/invite")["token"]
    sign_up(shared)
    assert not [secret for secret in (shared.token, shared.password, invitation) if secret in shared.log.read_text()]
    assert stat.S_IMODE(shared.folder.stat().st_mode) == 0o700
    assert stat.S_IMODE((shared.folder / "account.json").stat().st_mode) == 0o600
    assert shared.token not in repr(running_server(shared.folder))


def test_pages_call_nobody_and_enter_submits(shared):
    page = log_in(shared.url, shared.email, shared.password).get(f"{shared.url}/projects/").text
    assert "sentry-cdn" not in page and "googletagmanager" not in page
    assert r"annotation:submit\": {\"key\": \"enter" in page
    assert requests.get(f"{shared.url}/heidi-tips/").status_code == 404


def test_a_task_that_a_reviewer_leaves_is_soon_free_again(shared):
    project = make_project(shared, CONFIG, [{"text": "Ada left."}])
    api(shared, "GET", f"/api/projects/{project}/next/")
    with closing(sqlite3.connect(shared.folder / "label_studio.sqlite3")) as database:
        (seconds,) = database.execute(
            "SELECT (julianday(expire_at) - julianday()) * 86400 FROM tasks_tasklock"
        ).fetchone()
    assert 0 < seconds <= TASK_LOCK_SECONDS + 1


def test_others_find_a_running_server_and_cannot_start_a_second(shared, tmp_path):
    found = running_server(shared.folder)
    assert (found.url, found.public_url, found.token) == (shared.url, shared.public_url, shared.token)
    assert running_server(tmp_path / "nowhere") is None
    with pytest.raises(SpanmendError, match="Another spanmend is running"):
        EmbeddedServer(shared.folder).start()
    assert running_server(shared.folder) == found


def test_a_busy_port_or_a_bad_host_is_named(shared, tmp_path):
    port = urlsplit(shared.url).port
    with pytest.raises(SpanmendError, match=f"port {port}: Address already in use"):
        EmbeddedServer(tmp_path, port=port).start()
    with pytest.raises(SpanmendError, match="is not a name or address"):
        EmbeddedServer(tmp_path, "two..dots").start()
    with pytest.raises(SpanmendError, match="70000 is not a port"):
        EmbeddedServer(tmp_path, port=70000).start()
    assert running_server(tmp_path) is None


def test_a_damaged_database_is_reported_with_the_logs_place(tmp_path):
    (tmp_path / "label_studio.sqlite3").write_bytes(b"not a database" * 100)
    with pytest.raises(SpanmendError, match=r"not a database.*server\.log"), EmbeddedServer(tmp_path) as server:
        server.wait()


def test_it_survives_ctrl_c_dies_with_a_killed_owner_and_starts_again_at_once(tmp_path):
    command = [sys.executable, "-c", OWNER, tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as owner:
        try:
            url = owner.stdout.readline().strip()
            before = running_server(tmp_path)
            os.killpg(owner.pid, signal.SIGINT)
            assert owner.stdout.readline().startswith("interrupted")
            project = api(before, "POST", "/api/projects/", json={"title": "kept"})["id"]
            owner.kill()
            deadline = time.monotonic() + 30
            while is_listening(url) and time.monotonic() < deadline:
                time.sleep(0.05)
            assert not is_listening(url)
        finally:
            os.killpg(owner.pid, signal.SIGKILL)
    with EmbeddedServer(tmp_path) as again:
        again.wait()
        assert (again.url, again.password) == (url, before.password)
        assert api(again, "GET", f"/api/projects/{project}/")["title"] == "kept"
        assert again.is_alive()
    assert not is_listening(url) and not again.is_alive()
    assert running_server(tmp_path) is None


def test_the_template_has_the_schema_that_migrations_give(shared, home, tmp_path):
    (template,) = home.rglob("label-studio-*.sqlite3")
    with closing(sqlite3.connect(tmp_path / "label_studio.sqlite3")) as old:  # with no stamp, it is upgraded
        old.execute("CREATE TABLE earlier (release)")
    with EmbeddedServer(tmp_path) as server:
        server.wait()
        assert api(server, "GET", "/api/projects/")["count"] == 0
    migrated = schema(tmp_path / "label_studio.sqlite3")
    assert {fact for fact in migrated if fact[0] != "earlier"} == schema(template)


def schema(path: Path):
    with closing(sqlite3.connect(path)) as database:
        facts = {("migration", *row) for row in database.execute("SELECT app, name FROM django_migrations")}
        for kind, name, table, sql in database.execute(
            "SELECT type, name, tbl_name, sql FROM sqlite_master"
        ).fetchall():
            if kind == "table":
                facts |= {(name, *row[1:]) for row in database.execute(f"PRAGMA table_info({name})")}
                facts |= {(name, *row[2:]) for row in database.execute(f"PRAGMA foreign_key_list({name})")}
            else:
                facts.add((table, sql or tuple(row[2] for row in database.execute(f"PRAGMA index_info({name})"))))
        return facts


# What a reviewer can make the server, or a colleague's browser, connect to.


@pytest.fixture(scope="module")
def reviewer(studio):
    return sign_up(studio)


@pytest.fixture
def project(studio):
    project = make_project(studio, CONFIG, [{"text": "Ada left."}])
    yield project
    api(studio, "DELETE", f"/api/projects/{project}/")


@pytest.fixture
def target():
    with listening() as listener:
        yield listener


@pytest.fixture
def backend(studio, project):
    """A backend that the owner has registered."""
    with listening() as listener:
        listener.id = api(studio, "POST", "/api/ml/", json={"project": project, "url": listener.url})["id"]
        yield listener


def import_from(url, session, server, project):
    return session.post(f"{server.url}/api/projects/{project}/import", data={"url": f"{url}/tasks.json"})


def states(server, project):
    """Listing the backends makes the server call each. CO is connected, and DI is disconnected."""
    return [backend["state"] for backend in api(server, "GET", f"/api/ml/?project={project}")]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]", "2130706433"])
def test_an_import_by_url_is_refused_however_the_address_is_spelled(studio, reviewer, project, target, host):
    answer = import_from(f"http://{host}:{target.server_port}", reviewer, studio, project)
    assert answer.status_code == 400 and REFUSAL in answer.text
    assert target.connections == 0


def test_a_webhook_is_never_called_and_does_not_hinder_a_submit(studio, reviewer, project, target):
    assert reviewer.post(f"{studio.url}/api/webhooks/", json={"project": project, "url": target.url}).ok
    task = reviewer.get(f"{studio.url}/api/projects/{project}/next/").json()["id"]
    assert reviewer.post(f"{studio.url}/api/tasks/{task}/annotations/", json={"result": []}).ok
    assert target.connections == 0


def test_a_host_name_is_refused_before_it_is_looked_up(studio, reviewer, project, target):
    webhook = {"project": project, "url": f"http://localhost:{target.server_port}"}
    answer = reviewer.post(f"{studio.url}/api/webhooks/", json=webhook)
    assert answer.status_code == 403 and REFUSAL in answer.text


@pytest.mark.parametrize("route", ["s3/", "s3/validate", "export/s3", "redis/", "redis/validate", "export/redis"])
def test_a_storage_is_refused(studio, reviewer, project, target, route):
    redis = {"host": "127.0.0.1", "port": target.server_port}
    place = redis if "redis" in route else {"s3_endpoint": target.url, **S3_KEYS}
    answer = reviewer.post(f"{studio.url}/api/storages/{route}", json={"project": project, **place})
    assert REFUSAL in answer.text or "not available for s3 endpoints" in answer.text  # Label Studio hides S3's errors
    assert target.connections == 0


def test_a_reviewer_can_neither_add_a_backend_nor_move_the_owners(studio, reviewer, project, backend, target):
    theirs = {"project": project, "url": target.url}
    for method, route in (("POST", "/"), ("POST", ""), ("PATCH", f"/{backend.id}"), ("PUT", f"/{backend.id}")):
        answer = reviewer.request(method, f"{studio.url}/api/ml{route}", json=theirs)
        assert answer.status_code == 403 and "first account" in answer.text
    assert states(studio, project) == ["CO"]
    assert target.connections == 0


@pytest.mark.skipif(sys.platform != "linux", reason="needs a second loopback address")
def test_a_backend_opens_neither_its_hosts_other_ports_nor_its_port_elsewhere(
    studio, reviewer, project, backend, target
):
    with listening("127.0.0.2", backend.server_port) as same_port:
        for listener in (target, same_port):
            assert REFUSAL in import_from(listener.url, reviewer, studio, project).text
            assert listener.connections == 0


def test_a_redirect_from_the_backend_is_not_followed(studio, reviewer, project, backend, target):
    backend.redirect_to = target.url
    assert REFUSAL in import_from(backend.url, reviewer, studio, project).text
    assert states(studio, project) == ["DI"]
    assert target.connections == 0


@pytest.mark.parametrize("deleted", ["ml", "projects"])
def test_an_address_closes_when_its_backend_or_its_project_is_deleted(studio, reviewer, project, target, deleted):
    doomed = make_project(studio, CONFIG)
    backend = api(studio, "POST", "/api/ml/", json={"project": doomed, "url": target.url})["id"]
    api(studio, "DELETE", f"/api/ml/{backend}" if deleted == "ml" else f"/api/projects/{doomed}/")
    target.connections = 0
    assert REFUSAL in import_from(target.url, reviewer, studio, project).text
    assert target.connections == 0


def test_an_address_that_fails_the_owners_registration_stays_closed(studio, reviewer, project, target):
    owner = log_in(studio.url, studio.email, studio.password)
    target.redirect_to = target.url  # an endless redirect, so it is no healthy backend
    assert owner.post(f"{studio.url}/api/ml/", json={"project": project, "url": target.url}).status_code == 400
    target.connections = 0
    assert REFUSAL in import_from(target.url, reviewer, studio, project).text
    assert target.connections == 0


def test_the_owner_moves_a_backend_to_a_host_name_from_the_settings_page(studio, reviewer, project, backend, target):
    owner = log_in(studio.url, studio.email, studio.password)
    moved = {"project": project, "url": f"http://localhost:{target.server_port}"}
    assert owner.patch(f"{studio.url}/api/ml/{backend.id}", json=moved).ok
    assert states(studio, project) == ["CO"] and target.connections > 0
    assert REFUSAL in import_from(backend.url, reviewer, studio, project).text


def test_a_restart_keeps_the_owners_backend_and_opens_nothing_else_in_the_database(tmp_path, target):
    """The database of an earlier release can hold a reviewer's backend or storage."""
    with listening() as owners:
        with EmbeddedServer(tmp_path) as server:
            server.wait()
            kept, planted = (make_project(server, CONFIG, [{"text": "Ada left."}]) for _ in range(2))
            for project in (kept, planted):
                api(server, "POST", "/api/ml/", json={"project": project, "url": owners.url})
            storage = {"project": planted, "s3_endpoint": owners.url, "presign": False, **S3_KEYS}
            api(server, "POST", "/api/storages/s3/", json=storage)
        with closing(sqlite3.connect(tmp_path / "label_studio.sqlite3")) as database, database:
            database.execute("UPDATE ml_mlbackend SET url = ? WHERE project_id = ?", (target.url, planted))
            database.execute("UPDATE io_storages_s3importstorage SET s3_endpoint = ?", (target.url,))
        with EmbeddedServer(tmp_path) as server:
            server.wait()
            assert (states(server, kept), states(server, planted)) == (["CO"], ["DI"])
            file = {"fileuri": base64.urlsafe_b64encode(b"s3://bucket/file.txt")}
            assert not sign_up(server).get(f"{server.url}/projects/{planted}/resolve/", params=file).ok
    assert f"not to ('127.0.0.1', {target.server_port})" in server.log.read_text()
    assert target.connections == 0


@pytest.fixture
def page(studio, reviewer, browser):
    """A reviewer's logged-in page. Requests to other hosts are listed in .outside, and never sent."""
    with browser.new_context(service_workers="block") as context:
        context.add_cookies([{"name": c.name, "value": c.value, "url": studio.url} for c in reviewer.cookies])
        page = context.new_page()
        page.set_default_timeout(90_000)
        page.outside = []
        context.route(
            lambda url: not url.startswith("http://127.0.0.1:"),
            lambda route: page.outside.append(route.request.url) or route.abort(),
        )
        yield page


@pytest.mark.browser
def test_the_pages_that_describe_the_api_load_nothing_from_outside(studio, page):
    for route in ("/swagger/", "/docs/api/", "/docs/api/schema/swagger-ui/", "/docs/api/schema/redoc"):
        page.goto(studio.url + route)
        assert "/docs/api/schema/json/" in page.inner_text("body")
    assert page.outside == []


@pytest.mark.browser
def test_a_task_cannot_make_a_browser_load_from_another_server(studio, page, target):
    config = """<View><HyperText name="text" value="$text" inline="true"/>
        <Choices name="choice" toName="text"><Choice value="X"/></Choices></View>"""
    project = make_project(studio, config, [{"text": f'<img id="spy" src="{target.url}/corpus-text.png">Ada left.'}])
    page.goto(f"{studio.url}/projects/{project}/data")
    page.get_by_role("button", name="Label All Tasks").click()
    page.wait_for_function("() => document.querySelector('#spy')?.complete")
    assert target.connections == 0


def test_an_uploaded_file_keeps_its_sandbox_beside_our_policy(studio, reviewer, project):
    upload = f"{studio.url}/api/projects/{project}/import?commit_to_project=false"
    assert reviewer.post(upload, files={"file": ("page.html", "<p>Ada left.</p>")}).ok
    (uploaded,) = reviewer.get(f"{studio.url}/api/projects/{project}/file-uploads?all=true").json()
    policy = reviewer.get(f"{studio.url}/data/{uploaded['file']}").headers["Content-Security-Policy"]
    assert "sandbox" in policy and "default-src 'self'" in policy
