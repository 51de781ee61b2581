import json
import secrets
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from urllib.parse import parse_qs, urldefrag, urlsplit

import pytest
import requests

from connector.studio.accounts import invite_colleague, sign_in_link, sign_up_link, stream_link
from connector.studio.client import Studio
from spanmend.errors import SpanmendError
from tests.server.stream import await_task, follow, make_review, new_page, whoami
from tests.studio_support import REVIEWER_PASSWORD, api, sign_up

pytestmark = pytest.mark.studio


@pytest.fixture(scope="module")
def client(studio):
    return Studio(studio.url, studio.token)


@pytest.fixture(scope="module")
def review(studio):
    return make_review(studio, 8)


@pytest.fixture(scope="module")
def colleague(studio):
    return sign_up(studio)


def test_a_link_signs_in_once_however_often_it_is_previewed(studio, client, review):
    link, browser = sign_in_link(client, review.id), requests.Session()
    for method in ("HEAD", "GET", "GET"):
        assert requests.request(method, link).ok
    assert follow(link, browser) == (review.stream, studio.email)
    assert follow(link, browser) == (review.stream, studio.email)
    place, stranger = follow(link)
    assert stranger is None and urlsplit(place).path == "/user/login/"
    assert parse_qs(urlsplit(place).query) == {"next": [review.stream]}


def test_of_several_who_open_one_link_at_once_only_one_is_signed_in(studio, client, review):
    with ThreadPoolExecutor(4) as pool:
        people = [email for _, email in pool.map(follow, [sign_in_link(client, review.id)] * 4)]
    assert list(filter(None, people)) == [studio.email]


def test_the_secret_is_stored_nowhere_opens_no_api_and_expires(studio, client, review):
    secret = urldefrag(link := sign_in_link(client, review.id)).fragment
    assert requests.get(f"{studio.url}/api/projects/", headers={"Authorization": f"Token {secret}"}).status_code == 401
    stored = studio.folder / "sign-in-links" / f"{sha256(secret.encode()).hexdigest()}.json"
    assert secret not in stored.read_text()
    record = json.loads(stored.read_text())
    stored.write_text(json.dumps(record | {"expires": record["expires"] - 12 * 3600}))
    assert follow(link)[1] is None
    assert secret not in studio.log.read_text()


@pytest.mark.parametrize("ending", ["", "#", "#wrong", "?project=x#é", "?project=99999999999999999999999#0"])
def test_a_damaged_link_leads_to_the_login_page(studio, ending):
    assert follow(f"{studio.url}/spanmend/sign-in/{ending}") == ("/user/login/?next=%2Fprojects%2F", None)


def test_the_secret_counts_only_from_the_links_own_page(studio, client, review):
    page, secret = urldefrag(link := sign_in_link(client, review.id))
    assert requests.post(page, {"secret": secret}).status_code == 403
    assert follow(link)[1] == studio.email


def test_only_the_owner_makes_links(studio, review, colleague):
    route = f"{studio.url}/api/spanmend/sign-in-secrets/"
    assert requests.post(route, json={}).status_code == 401
    assert colleague.post(route, json={"email": studio.email}).status_code == 403
    theirs = Studio(studio.url, colleague.get(f"{studio.url}/api/current-user/token").json()["token"])
    assert sign_in_link(theirs, review.id) == stream_link(theirs, review.id) == studio.url + review.stream


def test_a_fresh_invitation_replaces_the_last_and_takes_over_a_signed_in_browser(studio, client, review, colleague):
    first, second = (invite_colleague(client, colleague.email, review.workspace) for _ in range(2))
    assert follow(first.link)[1] is None
    follow(sign_in_link(client, review.id), owners := requests.Session())
    assert follow(second.link, owners) == (review.stream, colleague.email)


def test_an_invitation_is_void_once_the_member_is_removed(studio, client, review):
    login = invite_colleague(client, f"{secrets.token_hex(4)}@example.org", review.workspace)
    (user,) = (number for number, email in client.users().items() if email == login.email)
    api(studio, "DELETE", f"/api/organizations/1/memberships/{user}/")
    assert follow(login.link)[1] is None


def test_an_invitation_finds_a_project_that_was_made_after_it(studio, client, colleague):
    login = invite_colleague(client, colleague.email, workspace := secrets.token_hex(6))
    _, with_work, _ = (make_review(studio, tasks, workspace=workspace) for tasks in (0, 1, 0))
    assert follow(login.link) == (with_work.stream, colleague.email)


def test_reviewers_who_ask_at_once_get_different_tasks(studio, colleague):
    route = f"{studio.url}/api/dm/actions?id=next_task&project={make_review(studio, 12).id}"

    def answer_three(session):
        for _ in range(3):
            yield (task := session.post(route, json={}).json()["id"])
            assert session.post(f"{studio.url}/api/tasks/{task}/annotations/", json={"result": []}).ok

    with ThreadPoolExecutor(3) as pool:
        served = pool.map(list, map(answer_three, [colleague, sign_up(studio), sign_up(studio)]))
    assert len({task for tasks in served for task in tasks}) == 9


@pytest.mark.browser
def test_three_kinds_of_link_land_three_people_on_three_tasks_with_no_click(studio, client, browser):
    review, days, addresses = make_review(studio, 4), [], []
    invited = invite_colleague(client, f"{secrets.token_hex(4)}@example.org", review.workspace)
    newcomer = f"{secrets.token_hex(4)}@example.org"
    links = {
        studio.email: sign_in_link(client, review.id),
        invited.email: invited.link,
        newcomer: sign_up_link(client, review.workspace),
    }
    with browser.new_context() as context:  # one, so that Label Studio's scripts are fetched and compiled once
        page = new_page(context)
        page.on("request", lambda request: addresses.extend([request.url, request.headers.get("referer", "")]))
        for email, link in links.items():
            page.goto(link, wait_until="commit")
            if email == newcomer:
                page.fill("#email", email)
                page.fill("#password", REVIEWER_PASSWORD)
                page.press("#password", "Enter")
            days.append(await_task(page))
            assert whoami(page) == email
            addresses.append(page.url)
            page.evaluate("localStorage.clear()")
            page.goto("about:blank")
            context.clear_cookies()
        history = context.new_cdp_session(page).send("Page.getNavigationHistory")["entries"]
    assert days == [1, 2, 3]
    addresses += (entry["url"] for entry in history)
    for secret in (urldefrag(links[email]).fragment for email in (studio.email, invited.email)):
        assert not [address for address in addresses if secret in address]
        assert secret not in studio.log.read_text()


@pytest.mark.browser
def test_only_the_dialogs_reset_button_withdraws_the_sign_up_link(studio, browser, colleague):
    before = api(studio, "GET", "/api/invite")["invite_url"]
    with browser.new_context() as context:
        page = new_page(context, colleague, studio.url)
        page.goto(f"{studio.url}/organization/")
        page.get_by_role("button", name="Invite new member").click()
        shown = page.locator(".lsf-invite input")
        page.wait_for_function("input => input.value", arg=shown.element_handle())
        assert shown.input_value() == studio.url + before
        assert api(studio, "GET", "/api/invite")["invite_url"] == before
        page.get_by_text("Reset Link").click()
        page.wait_for_function("([input, old]) => !input.value.endsWith(old)", arg=[shown.element_handle(), before])
        after = api(studio, "GET", "/api/invite")["invite_url"]
        assert shown.input_value() == studio.url + after
    assert api(studio, "POST", "/api/invite/reset-token")["invite_url"] not in (before, after)


def test_on_a_stock_server_the_links_are_label_studios_own(studio, review, monkeypatch):
    monkeypatch.setattr("connector.studio.additions.OUR_SERVER_HEADER", "A-Header-That-It-Does-Not-Send")
    stock, email = Studio(studio.url, studio.token), f"{secrets.token_hex(4)}@example.org"
    assert sign_in_link(stock, review.id) == f"{studio.url}/projects/{review.id}/data"
    assert sign_up_link(stock, review.workspace) == studio.url + api(studio, "GET", "/api/invite")["invite_url"]
    assert invite_colleague(stock, email, review.workspace).link == f"{studio.url}/user/login/"
    with pytest.raises(SpanmendError, match="has an account already"):
        invite_colleague(stock, email, review.workspace)
