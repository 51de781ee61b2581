"""A small project of the kind that a review has, and a browser's page on its label stream."""

import secrets
from types import SimpleNamespace
from urllib.parse import urldefrag

import pytest
import requests

from tests.server.support import make_project, marked
from tests.studio_support import api, log_in

CONFIG = """<View className="spanmend">
  <Labels name="label" toName="text">
    <Label value="PERSON" hotkey="1"/><Label value="ORG" hotkey="2"/><Label value="GPE" hotkey="shift+3"/>
  </Labels>
  <View className="sentence"><Text name="text" value="$text" granularity="word" showLabels="true"/></View>
  <View className="boxes"><Choices name="ticked" toName="text" choice="multiple" value="$options"/></View>
  <View className="verdict">
    <Choices name="verdict" toName="text" choice="single-radio" showInline="true" required="true"
             requiredMessage="Choose a verdict first: a or s.">
      <Choice value="Accept" alias="accept" hotkey="a"/><Choice value="Keep" alias="keep" hotkey="s"/>
    </Choices>
  </View>
  <TextArea name="note" toName="text" placeholder="Note" rows="1" maxSubmissions="1" editable="true"/>
</View>"""
OPTIONS = [{"value": f"fix-{key}", "html": f"Fix {key}", "hotkey": key} for key in "zxcv"]
SENTENCE = ".sentence .lsf-htx-richtext"


def task(number):
    text, regions = marked(f"[Ada]PERSON left Oslo on day {number}", "label", "text")
    prediction = {"model_version": "test", "result": [region | {"id": "ada"} for region in regions]}
    return {"data": {"text": text, "options": OPTIONS}, "predictions": [prediction]}


def make_review(server, tasks, news="Some are left.", workspace=None):
    """A project with our mark, and the tasks of days 1 to `tasks`. It has an .id, a .workspace and a .stream."""
    workspace = workspace or secrets.token_hex(6)
    mark = f"[spanmend {workspace} stream]"
    number = make_project(server, CONFIG, map(task, range(1, tasks + 1)) if tasks else (), description=f"{news} {mark}")
    return SimpleNamespace(id=number, workspace=workspace, mark=mark, stream=f"/projects/{number}/data?labeling=1")


def add_task(server, project, day):
    route = f"/api/projects/{project}/import?return_task_ids=true"
    return api(server, "POST", route, json=[task(day)])["task_ids"][0]


def answers(server, project):
    """The results of each annotation, as lists of values by the control's name."""
    tasks = api(server, "GET", f"/api/tasks/?project={project}&fields=all")["tasks"]
    found = []
    for annotation in (annotation for task in tasks for annotation in task["annotations"]):
        found.append({})
        for item in annotation["result"]:
            value = item["value"]
            values = [(value["text"], *value["labels"])] if "labels" in value else value[next(iter(value))]
            found[-1].setdefault(item["from_name"], []).extend(values)
    return found


def follow(link, session=None):
    """Do what a sign-in link's page does. Give where it leads, and as whom."""
    session, (page, secret) = session or requests.Session(), urldefrag(link)
    session.get(page)
    form = {"secret": secret, "csrfmiddlewaretoken": session.cookies["csrftoken"]}
    place = session.post(page, form, allow_redirects=False).headers["Location"]
    return place, session.get(page.partition("/spanmend/")[0] + "/api/current-user/whoami").json().get("email")


def new_page(context, session=None, url=None):
    """A page that is logged in as `session` is, if one is given."""
    if session:
        context.add_cookies([{"name": cookie.name, "value": cookie.value, "url": url} for cookie in session.cookies])
    page = context.new_page()
    page.set_default_timeout(60_000)
    return page


@pytest.fixture(scope="module")
def page(studio, browser):
    """The owner's. A module's tests share it, so that Label Studio's scripts are fetched and compiled once."""
    with browser.new_context(base_url=studio.url, viewport={"width": 1280, "height": 800}) as context:
        yield new_page(context, log_in(studio.url, studio.email, studio.password), studio.url)


def open_stream(page, review):
    page.goto(review.stream, wait_until="commit")
    return await_task(page)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def submit(page, *keys):
    """Press these keys and Enter, and wait until the server has the answer."""
    with page.expect_response(lambda answer: answer.request.method == "POST" and "/annotations" in answer.url):
        press(page, *keys, "Enter")


def await_task(page, day=None):
    """Wait until a task, or the one of that day, takes keys. Give its day."""
    page.locator(SENTENCE, has_text=f"day {day or ''}".strip()).wait_for()
    page.wait_for_function("() => !Htx.isLoading && !Htx.isSubmitting")
    page.wait_for_timeout(300)  # the editor binds its keys just after it draws
    return int(page.locator(SENTENCE).text_content().split()[-1])


def whoami(page):
    return page.evaluate("APP_SETTINGS.user.email")
