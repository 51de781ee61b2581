import csv
from difflib import SequenceMatcher

import pytest

from spanmend.corpus.options import ReadOptions
from spanmend.corpus.reading import read_corpus
from spanmend.corpus.summary import summarize
from spanmend.corpus.writing import render
from tests.support import SHARED, needs_shared

FOLDER = SHARED / "corpora/formats"
LABELS = "O,B-PER,I-PER,B-ORG,I-ORG,B-LOC,I-LOC,B-MISC,I-MISC"
TABLE = (FOLDER / "expected.tsv").read_text("utf-8").splitlines() if FOLDER.is_dir() else []
EXPECTED = {row["file"]: row for row in csv.DictReader(TABLE, delimiter="\t")}


@needs_shared
@pytest.mark.parametrize("name", EXPECTED)
def test_counts_and_round_trip(name):
    whole_records = "records counted as sentences" in EXPECTED[name]["quirk"]
    options = ReadOptions(labels=LABELS if "int-tags" in name else None, whole_records=whole_records)
    corpus = read_corpus([FOLDER / name], options)
    summary, [file] = summarize(corpus), corpus.files
    for count in ("sentences", "tokens", "mentions"):
        assert EXPECTED[name][count] in ("NA", str(summary[count]))
    assert render(file, {at: one.spans for at, one in enumerate(file.sentences) if not one.malformed}) == file.data

    place, sentence = next((at, one) for at, one in enumerate(file.sentences) if len(one.spans) == 1)
    [(start, end, _)] = sentence.spans
    old, new = file.data.splitlines(), render(file, {place: ()}).splitlines()
    unchanged = sum(block.size for block in SequenceMatcher(None, old, new).get_matching_blocks())
    assert 1 <= len(old) - unchanged <= end - start
