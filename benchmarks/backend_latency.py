"""How long /predict takes for one task, beside the same model in label-studio-ml's own Flask app.

    python benchmarks/backend_latency.py CORPUS

Each request opens a new connection, as Label Studio's do, and the client shares the server's process.
"""

import logging
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import requests

from connector.screens.config import review_config
from ml_backend import USER
from ml_backend.model import SpanmendModel
from ml_backend.results import to_marks, to_regions
from ml_backend.server import build_app, serving
from ml_backend.suggestions import Knowledge
from spanmend.corpus.model import Corpus
from spanmend.corpus.reading import read_corpus
from spanmend.corpus.text.display import display

REQUESTS = 500


def cases(corpus: Corpus) -> dict[str, tuple[str, list[dict[str, Any]]]]:
    """For each kind of task, its project's config and the corpus's first sentences that have a mention."""
    labels = "".join(f'<Label value="{kind}"/>' for kind in corpus.type_counts)
    plain = f'<View><Labels name="ner" toName="text">{labels}</Labels><Text name="text" value="$text"/></View>'
    review, annotated, raw = [], [], []
    for sentence in [sentence for sentence in corpus.sentences if sentence.spans][:REQUESTS]:
        text = display(sentence)
        marks, data = to_marks(sentence.spans, text), {"text": text.string}
        review.append({"data": data | {"spans": marks, "tokens": text.offsets}})
        annotated.append({"data": data, "annotations": [{"result": to_regions(marks, text.string, "ner", "text", "")}]})
        raw.append({"data": data})
    return {
        "review task, rules": (review_config(corpus.type_counts), review),
        "other project, rules": (plain, annotated),
        "raw text, tagger": (plain, raw),
    }


@contextmanager
def flask_serving(knowledge: Knowledge) -> Iterator[int]:
    from label_studio_ml.api import init_app
    from werkzeug.serving import make_server

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as folder:
        server = make_server("127.0.0.1", 0, init_app(SpanmendModel, model_dir=folder, knowledge=knowledge), True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port
        server.shutdown()


def milliseconds(port: int, project: int, config: str, tasks: list[dict[str, Any]]) -> str:
    def post(path: str, **body: Any) -> float:
        started = time.perf_counter()
        url = f"http://127.0.0.1:{port}/{path}"
        requests.post(url, json={"project": f"{project}.0", **body}, auth=(USER, "secret")).raise_for_status()
        return (time.perf_counter() - started) * 1000

    post("setup", schema=config, force_reload=True)
    times = [post("predict", label_config=config, tasks=[task]) for task in tasks]
    return f"{statistics.median(times):.1f} / {statistics.quantiles(times, n=20)[-1]:.1f}"


def main() -> None:
    corpus = read_corpus(sys.argv[1:])
    knowledge = Knowledge.from_corpus(corpus)
    print(f"{'median / 95th percentile, ms':30}{'spanmend':>14}{'Flask app':>14}")
    with serving(build_app(knowledge, "secret")) as ours, flask_serving(knowledge) as theirs:
        for project, (name, (config, tasks)) in enumerate(cases(corpus).items()):
            print(
                f"{name:30}" + "".join(f"{milliseconds(port, project, config, tasks):>14}" for port in (ours, theirs))
            )


if __name__ == "__main__":
    main()
