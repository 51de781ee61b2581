"""The ranking's peer: cleanlab's label quality scores on the out-of-fold marginals of a 5-fold CRF.

    python -m benchmarks.peer PAIR_FOLDER

That is what a user with no trained model would build. It runs as a process of its own, so that its CPU time counts
as `spanmend scan`'s does, and prints its order as JSON.
"""

import hashlib
import json
import re
import resource
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.pairs import CACHE, Pair
from spanmend.corpus.reading import read_corpus
from spanmend.corpus.schemes import from_bio, to_bio
from spanmend.rank.candidate import Candidate

FOLDS = 5


def run_timed(*arguments: str | Path) -> tuple[str, float]:
    """A Python module's output, and the CPU seconds that it took."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([sys.executable, "-m", *arguments], capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        raise SystemExit(done.stderr)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return done.stdout, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def peer_order(pair: Pair) -> tuple[list[Candidate], float]:
    """The peer's order and CPU seconds. It takes minutes, so it is kept for as long as the pair stays the same."""
    content = b"".join(path.read_bytes() for path in (pair.folder / "original.conll", *pair.ranking.reference))
    path = CACHE / pair.name / f"peer-{hashlib.sha256(content).hexdigest()[:16]}.json"
    if not path.exists():
        output, seconds = run_timed("benchmarks.peer", pair.folder)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps([json.loads(output), seconds]))
    steps, seconds = json.loads(path.read_text())
    return [Candidate(number, 0, (), from_bio(tags)) for number, tags in steps], seconds


def features(tokens: Sequence[str]) -> list[list[str]]:
    """The word, its affixes and its shape, and the words and shapes up to two places away."""
    words = ["<s>", "<s>", *(token.lower() for token in tokens), "</s>", "</s>"]
    shapes = ["", "", *map(shape, tokens), "", ""]
    return [
        [
            "bias",
            *(f"prefix{length}={words[at][:length]}" for length in (2, 3)),
            *(f"suffix{length}={words[at][-length:]}" for length in (2, 3)),
            *(f"word{offset}={words[at + offset]}" for offset in range(-2, 3)),
            *(f"shape{offset}={shapes[at + offset]}" for offset in range(-2, 3)),
        ]
        for at in range(2, len(tokens) + 2)
    ]


def shape(token: str) -> str:
    classes = "".join("X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in token)
    return re.sub(r"(.)\1+", r"\1", classes)


def rank(pair: Pair) -> list[tuple[int, list[str]]]:
    import numpy as np
    import pycrfsuite
    from cleanlab.token_classification.rank import get_label_quality_scores

    reviewed = pair.corpus.sentences
    sentences = [*reviewed, *(read_corpus(pair.ranking.reference).sentences if pair.ranking.reference else ())]
    inputs = [pycrfsuite.ItemSequence(features(sentence.tokens)) for sentence in sentences]
    tags = [to_bio(sentence.spans, len(sentence.tokens)) for sentence in sentences]
    names = sorted({tag for row in tags for tag in row})
    marginals, predicted = [], []
    for held_out in np.array_split(np.arange(len(reviewed)), FOLDS):
        trainer = pycrfsuite.Trainer(params={"c1": 0.05, "c2": 0.1, "max_iterations": 60}, verbose=False)
        for number in np.setdiff1d(np.arange(len(sentences)), held_out):
            trainer.append(inputs[number], tags[number])
        with tempfile.TemporaryDirectory() as folder:
            trainer.train(f"{folder}/model")
            tagger = pycrfsuite.Tagger()
            tagger.open(f"{folder}/model")
            known = set(tagger.labels())
            for number in held_out:
                predicted.append(tagger.tag(inputs[number]))
                rows = [[tagger.marginal(n, at) if n in known else 0 for n in names] for at in range(len(tags[number]))]
                marginals.append(np.array(rows))
    scores, _ = get_label_quality_scores([list(map(names.index, row)) for row in tags[: len(reviewed)]], marginals)
    return [(number, predicted[number]) for number in np.argsort(scores, kind="stable").tolist()]


if __name__ == "__main__":
    print(json.dumps(rank(Pair(Path(sys.argv[1])))))
