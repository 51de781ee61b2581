"""Accounts for reviewers, and the links that lead them to a task.

An account made through Label Studio's API cannot log in, so these go through its sign-up form.
"""

import re
import secrets
from typing import NamedTuple
from urllib.parse import urlencode

import requests

from connector.studio.additions import is_our_server, sign_in_secret
from connector.studio.client import Studio
from connector.studio.transport import is_local, trusted_certificates
from spanmend.errors import SpanmendError


class Login(NamedTuple):
    link: str
    email: str
    password: str | None
    """None for an account that was there already, which keeps its own."""


def stream_link(studio: Studio, project_id: int) -> str:
    """It holds no secret. A stock server's leads to the table, since a link into its stream would ignore locks."""
    table = f"{studio.public_url}/projects/{project_id}/data"
    return f"{table}?labeling=1" if is_our_server(studio) else table


def sign_in_link(studio: Studio, project_id: int) -> str:
    """Signs the server's owner in, once, and lands on a task. Where we cannot make one, it is the `stream_link`."""
    if is_our_server(studio) and (secret := sign_in_secret(studio)):
        return f"{studio.public_url}/spanmend/sign-in/?project={project_id}#{secret}"
    return stream_link(studio, project_id)


def sign_up_link(studio: Studio, workspace_id: str | None = None) -> str:
    """Whoever has it can make an account, and then read and change every project."""
    link = studio.public_url + studio.sign_up_path()
    if workspace_id and is_our_server(studio):
        return f"{link}&{urlencode({'next': f'/spanmend/stream/?workspace={workspace_id}'})}"
    return link


def invite_colleague(studio: Studio, email: str, workspace_id: str | None = None) -> Login:
    """On our own server, the link signs them in, once, and lands on a task of the workspace's review."""
    email = email.strip().lower()
    if not re.fullmatch(r"[^@\s<>]+@[^@\s<>]+", email):
        raise SpanmendError(f"{email!r} is not an e-mail address. Give one such as ada@example.org; no mail is sent.")
    password = _create_account(studio, email)
    if is_our_server(studio) and email in studio.users().values() and (secret := sign_in_secret(studio, email)):
        # The workspace, not its project: that may be made, or made anew, before the link is opened.
        query = f"?workspace={workspace_id}" if workspace_id else ""
        return Login(f"{studio.public_url}/spanmend/sign-in/{query}#{secret}", email, password)
    if password is None:
        raise SpanmendError(f"{email} has an account already. If its password is lost, invite another address.")
    return Login(f"{studio.public_url}/user/login/", email, password)


def _create_account(studio: Studio, email: str) -> str | None:
    """Its password, or None if the address has an account."""
    page, password = studio.url + studio.sign_up_path(), secrets.token_hex(8)
    with requests.Session() as browser:
        browser.trust_env, browser.verify = not is_local(studio.url), trusted_certificates()
        try:
            browser.get(page, timeout=60, allow_redirects=False)
            form = {"email": email, "password": password, "csrfmiddlewaretoken": browser.cookies.get("csrftoken")}
            answer = browser.post(page, form, headers={"Referer": page}, timeout=60, allow_redirects=False)
        except requests.RequestException as error:
            raise SpanmendError(f"The sign-up page of {studio.url} does not answer ({type(error).__name__}).") from None
    if answer.ok and not answer.is_redirect:
        if "already exists" in answer.text:
            return None
        raise SpanmendError(f"Label Studio does not take {email!r} as an e-mail address. Check its spelling.")
    if not answer.is_redirect or "/user/login" in answer.headers["Location"]:
        raise SpanmendError(f"{studio.url} refused the sign-up ({answer.status_code}). Ask its owner for an account.")
    return password
