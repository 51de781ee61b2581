"""Tasks and projects as somebody else's Label Studio has them."""

import re

from tests.studio_support import api

FOREIGN_CONFIG = """<View>
  <Labels name="ner" toName="body"><Label value="Person"/><Label value="A place" alias="GPE"/></Labels>
  <Text name="body" value="$content"/>
</View>"""


def marked(bracketed, from_name="ner", to_name="body"):
    """`to [Peru]GPE.` as its plain text and its regions."""
    text, regions = "", []
    for inside, kind, plain in re.findall(r"\[(.*?)\]([A-Za-z]+)|(.)", bracketed, re.DOTALL):
        if kind:
            value = {"start": len(text), "end": len(text) + len(inside), "text": inside, "labels": [kind]}
            regions.append({"from_name": from_name, "to_name": to_name, "type": "labels", "value": value})
        text += inside + plain
    return text, regions


def foreign_task(*answers, id=1):
    """A task with one annotation for each bracketed text, each by another user."""
    annotations = [
        {"id": id * 10 + user, "completed_by": user, "updated_at": "2025-01-02T03:04:05Z", "result": marked(answer)[1]}
        for user, answer in enumerate(answers, 1)
    ]
    return {"id": id, "data": {"source": "news", "content": marked(answers[0])[0]}, "annotations": annotations}


def mentions(prediction, from_name):
    values = [region["value"] for region in prediction["result"] if region["from_name"] == from_name]
    return [(value["text"], *value["labels"]) for value in values]


def make_project(studio, config, tasks=(), **settings):
    project = api(studio, "POST", "/api/projects/", json={"title": "A test", "label_config": config, **settings})["id"]
    if tasks:
        api(studio, "POST", f"/api/projects/{project}/import", json=list(tasks))
    return project
