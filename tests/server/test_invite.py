import json
import secrets

import pytest

from spanmend.review.record.workspace import Workspace
from tests.server.stream import follow, make_review
from tests.studio_support import api, log_in
from tests.support import run

pytestmark = pytest.mark.studio


@pytest.fixture
def invite(studio, tmp_path):
    environment = {"LABEL_STUDIO_URL": studio.url, "LABEL_STUDIO_API_KEY": studio.token}
    return lambda *arguments, status=0: run("invite", *arguments, cwd=tmp_path, env=environment, status=status)


def test_the_link(studio, invite):
    done = invite()
    assert done.stdout == studio.url + api(studio, "GET", "/api/invite")["invite_url"] + "\n"
    assert done.stderr == ""


def test_an_unshared_embedded_server_says_how_to_share_it(tmp_path):
    Workspace(tmp_path / ".spanmend", create=True).close()
    done = run("invite", cwd=tmp_path)
    assert done.stdout.startswith("http://127.0.0.1:") and "review --host" in done.stderr


def test_an_account_that_can_log_in(studio, invite):
    email = f"Ada-{secrets.token_hex(4)}@Example.org"
    login = json.loads(invite(email, "--json").stdout)
    assert log_in(studio.url, email, login["password"]).get(f"{studio.url}/api/projects/").ok
    again = json.loads(invite(email, "--json").stdout)
    assert again.keys() == login.keys() == {"link", "email", "password"}
    assert again["link"] != login["link"] and again["password"] is None
    assert log_in(studio.url, email, login["password"]).get(f"{studio.url}/api/projects/").ok


def test_in_a_workspace_both_links_lead_to_its_review(studio, invite, tmp_path):
    with Workspace(tmp_path / ".spanmend", create=True) as workspace:
        review = make_review(studio, 1, workspace=workspace.identity)
    done = invite(email := f"{secrets.token_hex(4)}@example.org")
    assert follow(done.stdout.split()[3]) == (review.stream, email)
    assert "signs them in once" in done.stderr
    owner = log_in(studio.url, studio.email, studio.password)  # for whom the sign-up page goes straight on
    assert owner.get(invite().stdout.strip()).url == studio.url + review.stream


@pytest.mark.parametrize("email", ["ada", "ada@nowhere"])
def test_a_bad_address_is_named(invite, email):
    assert f"'{email}'" in invite(email, status=2).stderr


def test_a_folder_with_no_review_gets_no_server(tmp_path):
    assert "There is no review" in run("invite", cwd=tmp_path, status=2).stderr
    assert not list(tmp_path.iterdir())
