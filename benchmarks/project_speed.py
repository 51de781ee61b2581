"""A project as the corpus, beside the bare SDK on the same server: mirroring it, and writing corrections back.

    python -m benchmarks.project_speed CORPUS.conll [--tasks 1000] [--writes 300]

Each task is one of the corpus's sentences that have a mention, with one annotation.
"""

import argparse
import json
import os
import tempfile
import time
from datetime import UTC, datetime
from itertools import cycle, islice
from pathlib import Path

from label_studio_sdk import LabelStudio

from connector.embedded import EmbeddedServer
from connector.project.mirror import mirror
from ml_backend.results import to_marks, to_regions
from spanmend.corpus.edits import Edit
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.reading import read_corpus
from spanmend.corpus.text.display import display
from spanmend.progress import silent
from spanmend.review.applying import apply_review
from spanmend.review.record.records import Task, Verdict
from spanmend.review.session import Review

QUIET_SECONDS = 61  # a mirror looks again at all that changed in the minute before the last one


def make_project(sdk, corpus, count):
    labels = "".join(f'<Label value="{kind}"/>' for kind in corpus.type_counts)
    config = f'<View><Text name="text" value="$text"/><Labels name="ner" toName="text">{labels}</Labels></View>'
    project = sdk.projects.create(title="Timing", label_config=config).id
    sentences = islice(cycle(sentence for sentence in corpus.sentences if sentence.spans), count)
    tasks = []
    for sentence in sentences:
        text = display(sentence)
        result = to_regions(to_marks(sentence.spans, text), text.string, "ner", "text", "r")
        tasks.append({"data": {"text": text.string}, "annotations": [{"result": result}]})
    for start in range(0, count, 2000):
        sdk.projects.import_tasks(project, request=tasks[start : start + 2000])
    return project


def timed(job):
    started = time.perf_counter()
    result = job()
    return time.perf_counter() - started, result


def delete_first_mentions(review, count):
    """A verdict in each of the first tasks."""
    numbers = {one.record: number for number, one in enumerate(review.original.sentences) if one.spans}
    drafts = (Task(kind="sentence", items=(review.item(number),)) for number in islice(numbers.values(), count))
    given = {"reviewer": "timer", "time": datetime.now(UTC), "choice": "edit"}
    review.record(
        Verdict(id=task.key, origin=task.key, task=task.key, edits={0: Edit(task.items[0].shown[:1])}, **given)
        for task in review.add_tasks(drafts)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--tasks", type=int, default=1000)
    parser.add_argument("--writes", type=int, default=300)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, EmbeddedServer(Path(name, "server")) as server:
        server.wait()
        os.environ |= {"LABEL_STUDIO_API_KEY": server.token, "XDG_CACHE_HOME": name}
        sdk = LabelStudio(base_url=server.url, api_key=server.token, timeout=900)
        project = make_project(sdk, read_corpus(arguments.corpus), arguments.tasks)
        address = f"{server.url}/projects/{project}"
        time.sleep(QUIET_SECONDS)

        def export():
            return json.loads(b"".join(sdk.projects.exports.download_sync(project, download_all_tasks=True)))

        def mirrored():
            return timed(lambda: mirror(address, ReadOptions(), silent))[0]

        def update(tasks):
            for annotation in (task["annotations"][0] for task in tasks):
                sdk.annotations.update(annotation["id"], result=annotation["result"][1:])

        bare, tasks = timed(export)
        first = mirrored()
        print(f"{arguments.tasks:,} tasks\nfirst mirror {first:.2f} s, bare export {bare:.2f} s: {first / bare:.2f}")
        print(f"mirror with nothing new {mirrored():.2f} s")
        update(tasks[-10:])
        print(f"mirror with 10 changed {mirrored():.2f} s")
        bare, _ = timed(lambda: update(tasks[-10 - arguments.writes : -10]))
        with Review.open(Path(name, "work"), [address]) as review:
            delete_first_mentions(review, arguments.writes)
            ours, applied = timed(lambda: apply_review(review, in_place=True))
        assert len(applied.projects[0].updated) == arguments.writes
        print(f"writing {arguments.writes:,} back {ours:.2f} s, bare updates {bare:.2f} s: {ours / bare:.2f}")


if __name__ == "__main__":
    main()
