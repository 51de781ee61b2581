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
from tests.studio_support import api, log_in, sign_up

pytestmark = pytest.mark.studio

OTHER_ADDRESS = "127.0.0.2" if sys.platform == "linux" else "127.0.0.1"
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
    config = '<View><Text name="t" value="$t"/><Labels name="l" toName="t"><Label value="X"/></Labels></View>'
    project = api(shared, "POST", "/api/projects/", json={"title": "locks", "label_config": config})["id"]
    api(shared, "POST", f"/api/projects/{project}/import", json=[{"t": "a"}])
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


@pytest.mark.extras  # a minute of migrations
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
