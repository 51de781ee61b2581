"""A review as its users see it: the running program, and reviewers who go through the real label stream."""

import json
import os
import re
import signal
import subprocess
import time
from types import SimpleNamespace

from spanmend.corpus.reading import read_file
from tests.studio_support import api, sign_up
from tests.support import PROGRAM, bracketed, run, sentence, write_conll


def eventually(condition, seconds=90):
    """The first true value of `condition`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.2)
    return value


class Desk:
    """A folder in which someone runs spanmend against a server."""

    def __init__(self, folder, studio=None):
        self.folder, self.studio = folder, studio
        self.env = {"LABEL_STUDIO_URL": studio.url, "LABEL_STUDIO_API_KEY": studio.token} if studio else {}

    def run(self, *arguments, status=0):
        return run(*arguments, cwd=self.folder, env=self.env, status=status)

    def start(self, *arguments, **streams):
        return subprocess.Popen([*PROGRAM, *map(str, arguments)], cwd=self.folder, env=os.environ | self.env, **streams)

    def status(self):
        return json.loads(self.run("status", "--json").stdout)

    def verdicts(self):
        """From the log: who said what, and whether it counts."""
        rows = json.loads(self.run("log", "--verdicts", "--json").stdout)
        return sorted((row["reviewer"], str(row["verdict"]), row["status"]) for row in rows)

    def project(self):
        return self.status()["projects"]["sentences"]

    def link(self):
        return f"{self.studio.url}/projects/{self.project()}/data"

    def tasks(self, kind="sentence"):
        return [task for task in self.listing(self.project()) if task["data"]["kind"] == kind]

    def listing(self, project):
        listing = {"project": project, "fields": "all", "page_size": 1000}
        return api(self.studio, "GET", "/api/tasks/", params=listing)["tasks"]

    def task(self, words):
        (task,) = (task for task in self.tasks() if words in task["data"]["text"])
        return task


class LiveReview:
    """`spanmend review`, running until the block ends."""

    def __init__(self, desk, *arguments):
        self.desk, self.out, self.err = desk, desk.folder / "review.out", desk.folder / "review.err"
        with self.out.open("w") as out, self.err.open("w") as err:
            self.process = desk.start(*arguments, stdout=out, stderr=err)

    def __enter__(self):
        try:
            eventually(lambda: "Ctrl-C" in self.err.read_text() or self.process.poll() is not None, 300)
            assert self.process.poll() is None, self.err.read_text()
        except BaseException:
            self.process.kill()
            raise
        printed = dict(re.findall(r"^(\w+) +(\S+)", self.out.read_text(), re.MULTILINE))
        self.links = {name.lower(): link for name, link in printed.items() if link.startswith("http")}
        self.login = SimpleNamespace(email=printed.get("Email"), password=printed.get("Password"))
        return self

    def __exit__(self, failure, *_):
        self.process.send_signal(signal.SIGINT)
        try:
            status = self.process.wait(90)
        finally:
            self.process.kill()
        said = self.err.read_text()
        if failure:
            print(said)
        assert failure or (status == 0 and "Traceback" not in said), said


class Reviewer:
    """Makes the requests that the label stream makes."""

    def __init__(self, studio):
        self.studio, self.session = studio, sign_up(studio)
        self.email, self.password = self.session.email, self.session.password

    def call(self, method, path, **options):
        response = self.session.request(method, self.studio.url + path, **options)
        assert response.ok, response.text
        return response.json() if response.content else None

    def next(self, project):
        response = self.session.get(f"{self.studio.url}/api/projects/{project}/next/")
        return response.json() if response.ok else None

    def answer(self, task, verdict, drawn=None, *, ticked=None, note=None, **fields):
        body = annotation(task, verdict, drawn, ticked=ticked, note=note) | fields
        return self.call("POST", f"/api/tasks/{task['id']}/annotations/", json=body)

    def update(self, given, task, verdict, drawn=None, **how):
        """Change an annotation, whoever made it."""
        return self.call("PATCH", f"/api/annotations/{given['id']}/", json=annotation(task, verdict, drawn, **how))

    def delete(self, given):
        self.call("DELETE", f"/api/annotations/{given['id']}/")

    def work(self, project, verdict="accept", drawn=None):
        """Answer all that the stream serves, and give those tasks' first words."""
        served = []
        while task := self.next(project):
            self.answer(task, verdict, drawn)
            served.append(task["data"]["text"].split()[0])
        return served

    def skip(self, task):
        return self.answer(task, None, was_cancelled=True)


def annotation(task, verdict, drawn=None, *, ticked=None, note=None):
    """What the editor submits. `drawn` is the sentence in brackets, or a list of (start, end, type) in characters."""
    data, (prediction, *_) = task["data"], task["predictions"] or [{"id": None, "result": []}]
    changed = ["label"] * (drawn is not None) + ["ticked"] * (ticked is not None)
    result = [item for item in prediction["result"] if item["from_name"] not in changed]
    for number, (start, end, kind) in enumerate(_offsets(drawn) if isinstance(drawn, str) else drawn or ()):
        value = {"start": start, "end": end, "text": data["text"][start:end], "labels": [kind]}
        result.append(
            {"id": f"drawn{number}", "from_name": "label", "to_name": "text", "type": "labels", "value": value}
        )
    for control, choices in (("ticked", list(map(str, ticked or ()))), ("verdict", [verdict] if verdict else [])):
        if choices:
            result.append({"from_name": control, "to_name": "text", "type": "choices", "value": {"choices": choices}})
    if note:
        result.append({"from_name": "note", "to_name": "text", "type": "textarea", "value": {"text": [note]}})
    return {"result": result, "parent_prediction": prediction["id"], "lead_time": 3.0}


def _offsets(bracketed):
    tokens, spans = sentence(bracketed)[:2]
    return [
        (len(" ".join(tokens[:end])) - len(" ".join(tokens[start:end])), len(" ".join(tokens[:end])), kind)
        for start, end, kind in spans
    ]


LINES = (
    "Talks with [the United States]GPE ended on [Monday]DATE .",
    "[Ada 's]PERSON report praised [Acme]ORG .",
    "Nothing happened in [Peru]GPE .",
    "[Jordan]ORG won in [Chile]GPE .",
    "She met Ada Lovelace in [May]DATE .",
)
FIXED = (
    "Talks with the [United States]GPE ended on [Monday]DATE .",
    "[Ada]PERSON 's report praised [Acme]ORG .",
    *LINES[2:],
)
RULES = ("--detector", "rules", "--profile", "ontonotes")


def pushed(desk, *options, lines=LINES):
    """Write a corpus and push all of it."""
    write_conll(desk.folder / "corpus.conll", *lines)
    desk.run("push", "corpus.conll", "--all", *RULES, *options)
    return desk


def corrected(desk):
    """Pull and apply, and read the corrected copy in brackets."""
    return read_back(corrected_file(desk, "corpus.conll"))


def corrected_file(desk, name):
    desk.run("pull")
    desk.run("apply")
    return desk.folder / "corrected" / name


def read_back(path):
    return tuple(bracketed(found.tokens, found.spans) for found in read_file(path).sentences)
