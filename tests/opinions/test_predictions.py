import json
import re

import pytest

from spanmend.corpus.reading import read_corpus
from spanmend.corpus.schemes import to_bio
from spanmend.detect.options import DetectOptions
from spanmend.errors import SpanmendError
from spanmend.rank.options import RankOptions
from spanmend.rank.queue import ReviewQueue
from spanmend.review.planning.planner import Planner
from tests.rank.support import clean_lines, order, queue_of, suggestion
from tests.review.support import answer, start
from tests.support import run, sentence, write_conll

# Nothing in the corpus speaks against the first line; only the user's model knows better.
LINES = ["it rained for 900 hours in [Gotham]LOC .", *clean_lines(120)]
PREDICTED = [LINES[0].replace("LOC", "ORG"), *LINES[1:]]
LABELS = ["O", *(f"{letter}-{kind}" for letter in "BI" for kind in ("PER", "LOC", "ORG"))]
DISAGREES = DetectOptions(detector=("disagrees",))


def records(shape):
    for tokens, spans, *_ in map(sentence, PREDICTED):
        tags = to_bio(spans, len(tokens))
        rows = [[0.994 if label == tag else 0.001 for label in LABELS] for tag in tags]
        if shape == "lists":
            yield {"tokens": tokens, "labels": LABELS, "probabilities": rows}
        else:
            yield {"probabilities": [dict(zip(LABELS, row, strict=True)) for row in rows]}


def predict(folder, text):
    (folder / "model.jsonl").write_bytes(text.encode())
    return queue_of(folder, LINES, DetectOptions(), RankOptions(predictions=(folder / "model.jsonl",)))


def as_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_tags_in_a_corpus_file_add_evidence(tmp_path):
    assert not queue_of(tmp_path, LINES).flagged[0]
    parts = write_conll(tmp_path / "a.conll", *PREDICTED[:50]), write_conll(tmp_path / "b.conll", *PREDICTED[50:])
    queue = queue_of(tmp_path, LINES, DetectOptions(), RankOptions(predictions=parts))
    assert order(queue, 1, flagged_only=True) == [0] and suggestion(queue, 0) == PREDICTED[0]
    assert "a.conll" in queue.candidate(0).findings[0].reason


@pytest.mark.parametrize(
    "text",
    [
        as_lines(records("lists")),
        as_lines(records("objects")),
        "\ufeff" + as_lines(records("lists")).replace("\n", "\r\n\r\n"),
        json.dumps(list(records("objects")), indent=1),
        as_lines(records("objects")).replace('"B-', '"S-'),
    ],
    ids=["lists", "objects", "windows", "array", "bioes"],
)
def test_probabilities_add_evidence(tmp_path, text):
    queue = predict(tmp_path, text)
    assert order(queue, 1) == [0] and suggestion(queue, 0) == PREDICTED[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (as_lines(list(records("objects"))[:-1]), "has 120 sentences and the corpus 121"),
        (as_lines(records("objects")) * 2, "has 242 sentences and the corpus 121"),
        (as_lines(list(records("objects"))[1:]), r"line \d: there are \d+ probabilities for the \d+ tokens"),
        (as_lines(records("lists")).replace('"."', '"!"'), "none of its sentences is in the corpus"),
        (as_lines(records("lists")).replace('"O"', '"LABEL_0"'), 'no token has a probability for "O"'),
        (as_lines(records("lists")).replace("0.994", "7.5"), "Apply a softmax"),
        (as_lines(records("lists")).replace("0.994", "NaN"), "Apply a softmax"),
        (as_lines(records("lists")).replace("0.994", '"high"'), "not a sentence's probabilities"),
        (as_lines(records("lists")).replace('"labels"', '"names"'), "not a sentence's probabilities"),
        (as_lines(records("lists"))[:-20], "line 121: this is not valid JSON"),
    ],
    ids=["short", "long", "shifted", "other text", "numbered", "logits", "nan", "text", "no labels", "cut"],
)
def test_predictions_that_do_not_fit_are_refused(tmp_path, text, message):
    with pytest.raises(SpanmendError, match=message):
        predict(tmp_path, text)


def test_the_corpus_is_no_prediction_of_itself(tmp_path):
    with pytest.raises(SpanmendError, match="its tags are the corpus's own"):
        queue_of(tmp_path, LINES, DetectOptions(), RankOptions(predictions=(tmp_path / "train.conll",)))


def test_outside_models_need_the_tagger(tmp_path):
    with pytest.raises(SpanmendError, match="Add --detector tagger"):
        queue_of(tmp_path, LINES, DetectOptions(detector=("rules",)), RankOptions(encoder="any"))


def test_predictions_may_cover_some_sentences_in_any_order_and_name_their_types_otherwise(tmp_path):
    renamed = [line.replace("]PER", "]PERSON").replace("]ORG", "]COMPANY").replace("]LOC", "]X") for line in PREDICTED]
    given = [*(line.replace(" hours ", " [hours]TIME ") for line in renamed[60::-1]), "not in the [corpus]X ."]
    corpus, model = write_conll(tmp_path / "train.conll", *LINES), write_conll(tmp_path / "model.conll", *given)
    done = run("scan", corpus, "--predictions", model, "--json", cwd=tmp_path)
    assert "Opinion of model.conll: 61 sentences. Not in the corpus: 1 sentence of it." in done.stderr
    assert "COMPANY=ORG PERSON=PER X=LOC; no evidence from TIME" in done.stderr
    (option, *_) = json.loads(done.stdout.splitlines()[0])["options"]
    assert (option["added"], option["opinions"]) == ([[6, 7, "ORG"]], ["model.conll"])
    assert option["reason"] == "model.conll: [Gotham]ORG"

    flags = "--predictions", model, "--detector", "disagrees", "--json"
    assert len(run("scan", corpus, *flags).stdout.splitlines()) == 1
    overridden = run("scan", corpus, *flags, "--map-type", "COMPANY=ORG,LOC")
    assert "COMPANY=ORG,LOC" in overridden.stderr and not overridden.stdout
    assert "no type 'FIRM'" in run("scan", corpus, *flags, "--map-type", "COMPANY=FIRM", status=2).stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model.conll", "train.conll"]


def test_a_type_that_an_opinion_never_uses_is_not_doubted(tmp_path):
    blind = [re.sub(r"\[([^]]*)\]PER", r"\1", line) for line in PREDICTED]
    ranking = RankOptions(predictions=(write_conll(tmp_path / "model.conll", *blind),))
    assert order(queue_of(tmp_path, LINES, DISAGREES, ranking), flagged_only=True) == [0]


def test_offsets_inside_one_of_our_tokens_take_the_whole_token(tmp_path):
    def write(name, *spans):
        marks = [{"start": start, "end": end, "label": kind} for start, end, kind in spans]
        (tmp_path / name).write_text(json.dumps({"text": "A Lisbon-based choir met Ishmael.", "spans": marks}))
        return tmp_path / name

    corpus = write("corpus.jsonl", (2, 14, "LOC"), (15, 20, "PER"))
    model = write("model.jsonl", (2, 6, "LOC"), (15, 20, "PER"), (25, 32, "PER"))
    queue = ReviewQueue.scan(read_corpus([corpus]), DISAGREES, RankOptions(predictions=(model,)))
    assert "model.jsonl: [Ishmael]PER" in [finding.reason for finding in queue.candidate(0).findings]


def test_each_opinion_is_weighed_by_itself_and_status_says_how_often_it_was_right(tmp_path):
    towns = [f"it rained for {n} hours in [Town{n}]LOC ." for n in range(900, 940)]
    lines, truth = [*towns, *clean_lines()], [line.replace("LOC", "ORG") for line in towns[::2]]
    wise = write_conll(tmp_path / "wise.conll", *truth, *towns[1::2], *clean_lines())
    foolish = write_conll(
        tmp_path / "foolish.conll", *towns[::2], *(t.replace("LOC", "ORG") for t in towns[1::2]), *clean_lines()
    )
    with start(tmp_path, *lines) as review:
        planner = Planner(review, ReviewQueue.scan(review.original, ranking=RankOptions(predictions=(wise, foolish))))
        for number in range(20):
            (task,) = review.add_tasks([planner._sentence_task(planner.queue.candidate(number))])
            answer(review, task, "edit", towns[number] if number % 2 else truth[number // 2])
        planner.learn()
        assert sorted(order(planner.queue, 10)) == list(range(20, 40, 2))
        assert planner.queue.scores[20] > 0.7 > 0.3 > planner.queue.scores[21]
        workspace = review.workspace.folder
    assert json.loads(run("status", "--json", "--workspace", workspace).stdout)["opinions"] == [
        {"opinion": "foolish.conll", "disagreed": 10, "right": 0, "share_right": 0},
        {"opinion": "wise.conll", "disagreed": 10, "right": 10, "share_right": 1},
    ]
