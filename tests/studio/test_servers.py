"""Which server gets the review, and servers that are not like the embedded one."""

import json
import shutil
import ssl
from contextlib import contextmanager
from itertools import count

import pytest
import trustme

from connector import steps
from connector.embedded import EmbeddedServer
from connector.studio.client import Studio, StudioError
from spanmend.files import is_private
from spanmend.review.session import Review
from tests.server.support import FOREIGN_CONFIG, make_project, marked
from tests.studio.faults import Proxy
from tests.studio.reviewing import FIXED, LINES, RULES, Desk, Reviewer, corrected, pushed, read_back
from tests.studio_support import api
from tests.support import write_conll

pytestmark = pytest.mark.studio

# Loaded by the server's Python at its start. Editions other than Community import in the background.
OTHER_EDITION = """
import sys, threading, time

def switch():
    while "waitress" not in sys.modules:
        time.sleep(0.001)
    sys.modules["django.conf"].settings.VERSION_EDITION = "Enterprise"

threading.Thread(target=switch, daemon=True).start()
"""


@contextmanager
def new_server(folder):
    """Its projects, tasks, annotations and users all count from 1, as any other's do."""
    with EmbeddedServer(folder) as server:
        server.wait()
        yield server


def contents(server):
    projects = api(server, "GET", "/api/projects/")["results"]
    return [(project["id"], project["task_number"]) for project in projects]


def test_pulling_another_servers_project_1_neither_takes_it_for_ours_nor_moves_the_review(tmp_path):
    home = pushed(Desk(tmp_path))
    with new_server(tmp_path / ".spanmend/server") as embedded, new_server(tmp_path / "own") as own:
        home.studio, ada, bob = embedded, Reviewer(embedded), Reviewer(own)
        text, regions = marked("[Jordan]Person won in [Chile]GPE.")
        assert make_project(own, FOREIGN_CONFIG, [{"content": text}]) == home.project() == 1
        bob.call("POST", "/api/tasks/1/annotations/", json={"result": regions})
        ada.answer(home.task("Talks"), "accept")
        away = Desk(tmp_path, own)
        assert "1 sentence changed" in away.run("pull", "--project", 1, "--preview").stdout
        assert home.status()["verdicts"] == 0
        away.run("pull", "--project", 1)
        assert "embedded server" in away.run("pull").stderr
        away.run("invite")
        ada.answer(home.task("praised"), "accept")
        assert corrected(home) == (*FIXED[:3], "[Jordan]PERSON won in [Chile]GPE .", LINES[4])
        assert {name for name, *_ in home.verdicts()} == {ada.email, bob.email}
        assert contents(own) == [(1, 1)]


def test_a_review_that_moves_keeps_apart_the_ids_of_both_servers(tmp_path):
    with new_server(tmp_path / "one") as one, new_server(tmp_path / "two") as two:
        first, second, ada, bob = Desk(tmp_path, one), Desk(tmp_path, two), Reviewer(one), Reviewer(two)
        late = pushed(first, "--overlap", 2).task("Talks")
        assert one.url in second.run("pull", status=2).stderr
        assert contents(two) == []
        assert f"pull --url {one.url}" in second.run("push", "--all").stderr
        assert second.task("Talks")["id"] == late["id"]
        assert ada.answer(late, "accept")["completed_by"] == bob.answer(second.task("Talks"), "accept")["completed_by"]
        (tmp_path / "export.json").write_text(json.dumps(api(two, "GET", "/api/projects/1/export?exportType=JSON")))
        first.run("pull")
        Desk(tmp_path).run("pull", "--export", "export.json")
        assert corrected(second)[0] == FIXED[0]
        assert second.verdicts() == sorted((reviewer.email, "accept", "counts") for reviewer in (ada, bob))
        del second.env["LABEL_STUDIO_URL"]
        second.run("pull")
        assert (contents(one), contents(two)) == ([(1, 5)], [(1, 5)])


@pytest.mark.parametrize("first", ["status", "report"])
def test_a_workspace_that_came_with_a_clone_does_not_choose_the_server(desk, studio, tmp_path_factory, first):
    with Proxy(studio.url) as proxy:
        desk.env["LABEL_STUDIO_URL"] = proxy.url
        clone = Desk(shutil.copytree(pushed(desk).folder, tmp_path_factory.mktemp("clone") / "corpus"))
        (clone.folder / ".spanmend").chmod(0o755)  # as git makes it
        clone.env["LABEL_STUDIO_API_KEY"] = studio.token
        proxy.seen.clear()
        clone.run(first)
        assert is_private(clone.folder / ".spanmend") == (first == "report")
        for command in ("pull", "push", "invite", "pull"):
            assert "--url" in clone.run(command, status=2).stderr
        assert proxy.seen == []
        clone.run("pull", "--url", proxy.url)
        clone.run("pull")


def test_a_preview_saves_and_sends_nothing(desk, studio, reviewer):
    reviewer.answer(pushed(desk).task("Talks"), "accept")
    reviewer.answer(desk.task("Peru"), "keep", "Nothing happened in Peru .")  # calls for a repeat
    export = api(studio, "GET", f"/api/projects/{desk.project()}/export?exportType=JSON")
    (desk.folder / "export.json").write_text(json.dumps(export))
    database = (desk.folder / ".spanmend/workspace.sqlite").read_bytes()
    for source in ([], ["--export", "export.json"], ["--project", desk.project()], ["corpus.conll", "--overlap", 3]):
        assert desk.run("pull", "--preview", *source).stdout == "Would pull 2 verdicts.\n"
    assert (desk.folder / ".spanmend/workspace.sqlite").read_bytes() == database
    assert len(desk.tasks()) == 5


@pytest.mark.parametrize("failures", [1, 1000])
def test_a_proxys_404_is_no_deleted_project(desk, studio, failures):
    project, projects = pushed(desk).project(), contents(studio)
    with Proxy(studio.url) as proxy, Review.open(desk.folder / ".spanmend") as review:
        calls = count()
        proxy.fault = lambda method, path, *_: 404 if "/projects" in path and next(calls) < failures else None
        client = Studio(proxy.url, studio.token, pauses=(0.01,))
        if failures > 1:
            with pytest.raises(StudioError, match="404"):
                steps.pull(review, client)
        else:
            assert not steps.pull(review, client).notices
    desk.run("pull")
    assert (desk.project(), contents(studio)) == (project, projects)


def test_a_personal_token_is_exchanged_under_the_servers_sub_path(desk, studio):
    with Proxy(studio.url) as proxy:
        proxy.prefix = "/tools/studio"
        token = Reviewer(studio).call("POST", "/api/token/")["token"]
        desk.env |= {"LABEL_STUDIO_URL": proxy.url + proxy.prefix, "LABEL_STUDIO_API_KEY": token}
        assert len(pushed(desk).tasks()) == 5


def test_a_server_that_lists_no_users_still_names_the_reviewers(desk, studio, reviewer):
    with Proxy(studio.url) as proxy:
        proxy.fault = lambda method, path, *_: 403 if path.startswith("/api/users") else None
        desk.env["LABEL_STUDIO_URL"] = proxy.url
        reviewer.answer(pushed(desk).task("Talks"), "accept")
        desk.run("pull")
    assert desk.verdicts() == [(reviewer.email, "accept", "counts")]


def test_a_private_certificate_authority_is_named_and_can_be_trusted(desk, studio):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(desk.folder / "authority.pem")
    with Proxy(studio.url, tls) as proxy:
        desk.env["LABEL_STUDIO_URL"] = proxy.url
        said = desk.run("invite", status=2).stderr
        assert "certificate" in said and "SSL_CERT_FILE" in said and "does not answer" not in said
        desk.env["SSL_CERT_FILE"] = str(desk.folder / "authority.pem")
        assert len(pushed(desk).tasks()) == 5


def test_an_edition_that_imports_in_the_background(tmp_path, monkeypatch):
    (tmp_path / "edition").mkdir()
    (tmp_path / "edition/sitecustomize.py").write_text(OTHER_EDITION)
    with monkeypatch.context() as patch:
        patch.setenv("PYTHONPATH", str(tmp_path / "edition"), prepend=":")
        server = EmbeddedServer(tmp_path / "server").start()
    with server:
        server.wait()
        with Proxy(server.url) as proxy:
            desk = Desk(tmp_path, server)
            desk.env["LABEL_STUDIO_URL"] = proxy.url
            states = iter([{"status": "created"}, {"status": "in_progress"}, 401, 401])  # and then we are cut off
            proxy.fault = lambda method, path, *_: next(states, None) if "/imports/" in path else None
            write_conll(tmp_path / "corpus.conll", *LINES)
            desk.run("push", "corpus.conll", "--limit", 2, *RULES, status=2)
            desk.run("push", "--all", *RULES)
            assert sum("/imports/" in path for _, path, _ in proxy.seen) > 4
            assert len(Reviewer(server).work(desk.project())) == len(desk.tasks()) == 5
            desk.run("pull")
    desk.run("apply")
    assert read_back(tmp_path / "corrected/corpus.conll") == FIXED


def test_names_that_are_not_utf_8_survive_the_whole_loop(desk, reviewer):
    corpus = desk.folder / "caf\udce9.conll"
    corpus.write_bytes("Zoë B-LIEU\udce9\nwon O\n\nAda B-PER\nsat O\n".encode("utf-8", "surrogateescape"))
    desk.run("push", corpus.name, "--all", "--encoding", "utf-8")
    (kind,) = (mark[2] for mark in desk.task("won")["data"]["spans"])
    reviewer.answer(desk.task("sat"), "edit", [(0, 3, kind)])
    for command in ("pull", "apply", "status", "log", "log --verdicts --json", "stats", "report --no-impact"):
        desk.run(*command.split())
    assert (desk.folder / "corrected" / corpus.name).read_bytes() == corpus.read_bytes().replace(b"PER", b"LIEU\xe9")


def test_another_workspaces_review_is_read_as_verdicts(desk, reviewer):
    reviewer.answer(pushed(desk).task("Talks"), "accept")
    reviewer.answer(desk.task("Jordan"), "ambiguous", "Jordan won in Chile .")
    desk.run("pull", "corpus.conll", "--project", desk.project(), "--workspace", "new")
    desk.run("apply", "--workspace", "new")
    assert read_back(desk.folder / "corrected/corpus.conll") == (FIXED[0], *LINES[1:])
