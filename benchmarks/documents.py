"""What it costs that an export of whole documents does not say where its sentences end.

    python -m benchmarks.documents PAIRS MAKE_EXPORT.py

A simulated reviewer works through each pair until 80% of its errors are mended: once in columns, and once as the Label
Studio export that the given script makes of them. The figure is the words read.
"""

import argparse
import math
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.pairs import load_pairs
from spanmend.corpus.edits import Edit
from spanmend.corpus.reading import read_corpus
from spanmend.rank.queue import ReviewQueue
from spanmend.rank.simulation import SimulatedReviewer, read_truth, replay


def words_read(corpus, corrected):
    truth = read_truth(corpus, corrected)
    errors = [len(Edit.between(one.spans, right).parts()) for one, right in zip(corpus.sentences, truth, strict=True)]
    words, left = 0, math.ceil(0.8 * sum(errors))
    for candidate in replay(ReviewQueue.scan(corpus), SimulatedReviewer(corpus, truth, 0, 0)):
        words += len(corpus.sentences[candidate.sentence].tokens)
        left -= errors[candidate.sentence]
        if left <= 0:
            break
    return words


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("make_export", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        export = Path(folder, "export.json")
        for pair in load_pairs(arguments.pairs):
            subprocess.run([sys.executable, arguments.make_export, export, pair.folder / "original.conll"], check=True)
            corrected = read_corpus(pair.folder / "corrected.conll")
            in_columns, as_documents = (words_read(corpus, corrected) for corpus in (pair.corpus, read_corpus(export)))
            print(f"{pair.name:24}{in_columns:9,}{as_documents:9,}{as_documents / in_columns:7.2f}", flush=True)


if __name__ == "__main__":
    main()
