import csv
from difflib import SequenceMatcher

import pytest

from spanmend.corpus.nesting import outermost
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.reading import read_corpus, read_file
from spanmend.corpus.summary import summarize
from spanmend.corpus.writing import render
from spanmend.errors import CorpusError
from tests.support import SHARED, needs_shared

FOLDER, MORE, CASES = SHARED / "corpora/formats", SHARED / "corpora/more-formats", SHARED / "cases"
LABELS = "O,B-PER,I-PER,B-ORG,I-ORG,B-LOC,I-LOC,B-MISC,I-MISC"


def expected_in(folder):
    table = (folder / "expected.tsv").read_text("utf-8").splitlines() if folder.is_dir() else []
    return {row["file"]: row for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)}


EXPECTED = expected_in(FOLDER)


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


@needs_shared
@pytest.mark.parametrize(("name", "expected"), expected_in(MORE).items())
def test_more_formats(name, expected):
    corpus = read_corpus([MORE / name])
    [file] = corpus.files
    assert summarize(corpus)["mentions"] == int(expected["mentions"])
    assert render(file, {at: one.spans for at, one in enumerate(file.sentences) if not one.malformed}) == file.data
    retyped = {at: [span._replace(type="X") for span in one.spans] for at, one in enumerate(file.sentences)}
    again = read_file(file.path, data=render(file, retyped))
    assert [list(one.spans) for one in again.sentences] == list(retyped.values())


@needs_shared
@pytest.mark.parametrize(
    ("name", "expected"), [case for case in expected_in(CASES).items() if case[1]["distinct mentions"]]
)
def test_inputs_that_are_easily_misread(name, expected):
    try:
        corpus = read_corpus([CASES / name])
    except CorpusError:
        assert expected["or a refusal"] == "yes"
    else:
        outer = ((one, span) for one in corpus.sentences for span in outermost(one.spans))  # the table lists no others
        found = {f"{' '.join(one.words(span))}/{span.type}" for one, span in outer}
        assert found == set(expected["distinct mentions"].split("; "))
