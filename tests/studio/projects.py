"""A team's own annotation project on a real server, and its review."""

import json

from spanmend.corpus.text.display import bracketed, display
from spanmend.review.session import Review
from tests.corpus.exports import regions, unbracketed
from tests.review.support import answer, ask
from tests.studio_support import api

CONFIG = """<View>
  <Text name="title" value="$headline"/>
  <Text name="body" value="$article"/>
  <Labels name="ner" toName="body">
    <Label value="PER"/><Label value="ORG"/><Label value="LOC"/><Label value="EVENT"/>
  </Labels>
  <Choices name="sure" toName="body" perRegion="true"><Choice value="yes"/></Choices>
  <Choices name="topic" toName="body"><Choice value="news"/></Choices>
  <Relations><Relation value="left"/></Relations>
</View>"""
TOPIC = {"id": "t", "from_name": "topic", "to_name": "body", "type": "choices", "value": {"choices": ["news"]}}


class Project:
    def __init__(self, studio, config=CONFIG):
        self.studio = studio
        self.id = api(studio, "POST", "/api/projects/", json={"title": "Our news", "label_config": config})["id"]
        self.address = f"{studio.url}/projects/{self.id}/data"

    def add(self, marked, *annotators):
        """A task. Each annotator is a reviewer, or a reviewer with their own version of the text."""
        data = {"headline": "A headline that is longer than any of the articles are", "article": unbracketed(marked)[0]}
        number = api(self.studio, "POST", "/api/tasks/", json={"project": self.id, "data": data})["id"]
        for annotator in annotators:
            self.annotate(number, *(annotator if isinstance(annotator, tuple) else (annotator, marked)))
        return number

    def annotate(self, task, annotator, marked, **fields):
        body = {"result": [*regions(marked), TOPIC], **fields}
        return annotator.call("POST", f"/api/tasks/{task}/annotations/", json=body)

    def edit(self, task, annotator, change, which=0):
        """`change` takes one annotation's result and gives another."""
        annotation = self.annotations(task)[which]
        annotator.call("PATCH", f"/api/annotations/{annotation['id']}/", json={"result": change(annotation["result"])})

    def annotations(self, task):
        return api(self.studio, "GET", f"/api/tasks/{task}/annotations/")

    def reads(self, task):
        """Each annotation in brackets, a ground truth with a star."""
        text = api(self.studio, "GET", f"/api/tasks/{task}/")["data"]["article"]
        return ["*" * one["ground_truth"] + marked(text, one["result"]) for one in self.annotations(task)]

    def export(self):
        wanted = {"exportType": "JSON", "download_all_tasks": "true"}
        tasks = api(self.studio, "GET", f"/api/projects/{self.id}/export", params=wanted)
        return {
            task["id"]: task | {"annotations": sorted(task["annotations"], key=lambda a: a["id"])} for task in tasks
        }

    def contents(self):
        """The export without what any write changes: times, and who was last."""
        kept = ("id", "result", "completed_by", "ground_truth", "was_cancelled", "lead_time", "created_at")
        return {
            number: (task["data"], [{name: one[name] for name in kept} for one in task["annotations"]])
            for number, task in self.export().items()
        }


def marked(text, result):
    values = [item["value"] for item in result if item["type"] == "labels"]
    for value in sorted(values, key=lambda value: -value["start"]):
        start, end = value["start"], value["end"]
        text = f"{text[:start]}[{text[start:end]}]{value['labels'][0]}{text[end:]}"
    return text


def retyped(words, kind):
    """A change for `Project.edit`."""

    def change(result):
        result = json.loads(json.dumps(result))
        for item in result:
            if item["type"] == "labels" and item["value"]["text"] == words:
                item["value"]["labels"] = [kind]
        return result

    return change


def decide(folder, *fixes, address=None):
    """Log a verdict for each corrected sentence, which is found by its words."""
    with Review.open(folder / ".spanmend", [address] if address else [], refresh=True) as review:
        for fixed in fixes:
            words = unbracketed(fixed)[0].split()
            [number] = (n for n, one in enumerate(review.original.sentences) if list(one.tokens[: len(words)]) == words)
            answer(review, ask(review, number, fixed), "accept", by=words[0])


def sentences(corpus):
    return [bracketed(display(sentence), sentence.spans) for sentence in corpus.sentences]
