"""Label Studio's CSV, TSV and JSON-MIN exports say what its JSON export says, before and after an edit."""

import pytest
import requests

from spanmend.corpus.writing import render
from tests.corpus.cases import read, shown, spans
from tests.studio_support import api, sign_up

pytestmark = pytest.mark.studio

LABELS = '<Label value="PER"/><Label value="LOC"/>'
TOPIC = '<Choices name="topic" toName="text"><Choice value="news"/><Choice value="chat"/></Choices>'
CONFIG = f"""<View><Text name="title" value="$title"/><Text name="text" value="$text"/>
<Labels name="label" toName="text">{LABELS}</Labels>{TOPIC}</View>"""
FLAT = {"CSV": "export.csv", "TSV": "export.tsv", "JSON_MIN": "export.json"}
SKIP = "skip"
TASKS = {
    "Nothing happened here.": [{}],
    "Nobody has seen Oslo.": [],
    'Ada said "hello",\tand left.\nThen Bo/Cy\\Di went to Oslo.': [{"Ada": "PER", "Bo/Cy\\Di": "PER", "Oslo": "LOC"}],
    "😀 Émile saw Lima.\r\nIt was [cold]; Bo stayed.": [{"Émile": "PER", "Lima": "LOC", "Bo": "PER"}],
    "Ida lives in Bergen.": [{"Ida": "PER", "Bergen": "LOC"}, {"Ida": "PER", "Bergen": "PER"}, {}],
    "Everyone skipped Paris.": [SKIP],
    "[1, 2]": [{}],
    "2024": [{}],
}


def region(text, quote, kind):
    start = text.index(quote)
    value = {"start": start, "end": start + len(quote), "text": quote, "labels": [kind]}
    return {"id": f"r{start}", "from_name": "label", "to_name": "text", "type": "labels", "value": value}


def annotate(studio, reviewer, task, text, mentions):
    if mentions == SKIP:
        answer = {"result": [region(text, "Paris", "LOC")], "was_cancelled": True}
    else:
        topic = {"from_name": "topic", "to_name": "text", "type": "choices", "value": {"choices": ["news"]}}
        regions = [region(text, quote, kind) for quote, kind in mentions.items()]
        answer = {"result": [*regions, topic] if regions else [], "lead_time": 1.5}
    token = {"X-CSRFToken": reviewer.cookies["csrftoken"]}
    response = reviewer.post(f"{studio.url}/api/tasks/{task}/annotations/", json=answer, headers=token)
    assert response.ok, response.text


@pytest.fixture(scope="module")
def exports(studio):
    project = api(studio, "POST", "/api/projects/", json={"title": "Flat exports", "label_config": CONFIG})["id"]
    reviewers = [sign_up(studio) for _ in range(3)]
    for text, answers in TASKS.items():
        data = {"title": "A title that is longer than any of the texts, and on which nobody has drawn", "text": text}
        task = api(studio, "POST", "/api/tasks/", json={"project": project, "data": data})["id"]
        for reviewer, mentions in zip(reviewers, answers, strict=False):
            annotate(studio, reviewer, task, text, mentions)
    address = f"{studio.url}/api/projects/{project}/export?download_all_tasks=true&exportType="
    headers = {"Authorization": f"Token {studio.token}"}
    return {kind: requests.get(address + kind, headers=headers).content for kind in ("JSON", *FLAT)}


def readings(file):
    """For each sentence: its task, its tokens, and what each annotator said. Exports list annotators in any order."""
    return [(one.record, one.tokens, one.versions or one.spans) for one in file.sentences]


@pytest.mark.parametrize("kind", FLAT)
def test_a_flat_export_reads_as_the_full_one(exports, kind):
    full, flat = read(exports["JSON"], "export.json"), read(exports[kind], FLAT[kind])
    assert readings(flat) == readings(full)
    assert {"Nothing happened here .", "😀 [Émile]PER saw [Lima]LOC ."} <= set(shown(flat))
    assert max(len(one.versions) for one in flat.sentences) == 3
    assert not any("Nobody" in one.tokens or "skipped" in one.tokens for one in flat.sentences)


@pytest.mark.parametrize("kind", FLAT)
def test_an_edit_changes_only_its_own_regions(exports, kind):
    file = read(exports[kind], FLAT[kind])
    place = shown(file).index("😀 [Émile]PER saw [Lima]LOC .")
    retyped = render(file, {place: spans("😀 [Émile]LOC saw [Lima]LOC .")})
    assert [(chr(a), chr(b)) for a, b in zip(file.data, retyped, strict=True) if a != b] == [
        *zip("PER", "LOC", strict=True)
    ]
    changes = {0: spans("[Nothing]PER happened here ."), place: ()}
    full = read(render(read(exports["JSON"], "export.json"), changes), "export.json")
    assert readings(read(render(file, changes), FLAT[kind])) == readings(full)
