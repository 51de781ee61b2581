"""Accounts for reviewers. One made through Label Studio's API cannot log in, so these go through its sign-up form."""

import re
import secrets
from typing import NamedTuple

import requests

from connector.studio.client import Studio
from connector.studio.transport import is_local, trusted_certificates
from spanmend.errors import SpanmendError


class Login(NamedTuple):
    link: str
    email: str
    password: str


def sign_up_link(studio: Studio) -> str:
    """Whoever has it can make an account, and then read and change every project."""
    return studio.public_url + studio.sign_up_path()


def create_account(studio: Studio, email: str) -> Login:
    email, password = email.strip().lower(), secrets.token_hex(8)
    if not re.fullmatch(r"[^@\s<>]+@[^@\s<>]+", email):
        raise SpanmendError(f"{email!r} is not an e-mail address. Give one such as ada@example.org; no mail is sent.")
    page = studio.url + studio.sign_up_path()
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
            raise SpanmendError(f"{email} has an account already. If its password is lost, invite another address.")
        raise SpanmendError(f"Label Studio does not take {email!r} as an e-mail address. Check its spelling.")
    if not answer.is_redirect or "/user/login" in answer.headers["Location"]:
        raise SpanmendError(f"{studio.url} refused the sign-up ({answer.status_code}). Ask its owner for an account.")
    return Login(f"{studio.public_url}/user/login/", email, password)
