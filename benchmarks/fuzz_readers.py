"""Fuzz the readers: damaged files must be read, or refused with one of our own errors.

    python -m benchmarks.fuzz_readers --seconds 300 [--format columns] [FILE ...]

The seeds are the tests' dialects and the start of any files given. Whatever is read is then relabelled at random:
`render` must write every change that `cannot_hold` allowed, or refuse it because the file would read differently.
"""

import argparse
import json
import random
import sys
import tempfile
import time
import traceback
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

from benchmarks.writers import WRITERS
from spanmend.corpus.model import Corpus, Sentence, Span
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.patch import make_patch, patched_spans, read_patch
from spanmend.corpus.reading import read_file
from spanmend.corpus.writing import render
from spanmend.errors import SpanmendError
from tests.corpus import (
    test_columns,
    test_csv_records,
    test_inline_xml,
    test_json,
    test_offsets,
    test_pubtator,
    test_webanno,
)
from tests.corpus.cases import after, before
from tests.corpus.exports import task
from tests.support import sentence

PIECES = [
    *(piece.encode() for piece in '\t \n\r,;|"#{}[]:()*-_=0\0\\²é😀\ufeff\u2028\x85'),
    *(b"\n\n", b"\r\n", b"\xff", b"\xed\xa0\xbd", b"B-", b"I-PER", b"-DOCSTART-", b"null", b"-1", b"9" * 5000, b"1.5"),
]
VALUES = [None, True, -1, 0, 3, 10**30, 1.5, "", " ", "a", "\ud83d", [], [[]], {}, [1, 2, "X"], {"start": 0}]
OPTIONS = [{}] * 8 + [{"column": "2"}, {"column": "label"}, {"scheme": "IO"}, {"labels": "O,B-X,I-X"}]
OPTIONS += [{"offsets": "utf-16"}, {"offsets": "tokens"}, {"whole_records": True}, {"with_unannotated": True}]
BRAT_TEXT = "Ada King left Paris.\nThe Bank of Peru won.\n"
BRAT = (
    "T1\tPER 0 8\tAda King\nT2\tORG 25 37\tBank of Peru\nT3\tGPE 33 37\tPeru\nT4\tX 0 3;9 13\tAda left\n"
    "R1\tIn Arg1:T2 Arg2:T3\n#1\tAnnotatorNotes T1\ta note\n"
)


def seeds(paths):
    """For each parser: pairs of a file name and its bytes."""
    found = {"brat": [("a.ann", BRAT.encode())], "patch": [("a.patch", patch_seed()[1])]}
    for name, text in test_columns.DIALECTS.items():
        kind = next((kind for kind in ("CoNLL-U", "CoNLL-2012") if kind in name), "CSV" if "," in text else "columns")
        found.setdefault(kind, []).append(("b.txt", before(text).encode()))
    annotated = json.dumps(
        [task(1, "😀 [Ada]PER left.\r\nBo came.", "😀 Ada left.\r\n[Bo]PER came."), task(2, body="Hi")]
    )
    for kind, name, texts in (
        ("JSON", "b.json", [*test_json.DIALECTS.values(), *test_offsets.DIALECTS.values(), annotated]),
        ("CSV records", "b.csv", test_csv_records.DIALECTS.values()),
        ("inline XML", "b.xml", test_inline_xml.DIALECTS.values()),
        ("WebAnno", "b.tsv", test_webanno.DIALECTS.values()),
        ("PubTator", "b.txt", test_pubtator.DIALECTS.values()),
    ):
        found[kind] = [(name, before(text).encode()) for text in texts]
    for kind, writer in (("Parquet", "Parquet"), ("gzip", "Hugging Face JSONL, gzipped")):
        name, write = WRITERS[writer]
        found[kind] = [(name, write([sentence("[Ada King]PER left [Paris]LOC"), sentence("[Bo]PER ran")]))]
    if find_spec("spacy"):
        import spacy

        doc = spacy.blank("en")(BRAT_TEXT)
        doc.ents = [spacy.tokens.Span(doc, 0, 2, "PER")]
        found["DocBin"] = [("b.spacy", spacy.tokens.DocBin(docs=[doc]).to_bytes())]
    if paths:
        found["given"] = [(path.name, b"".join(path.read_bytes().splitlines(True)[:60])[:20_000]) for path in paths]
    return found


def patch_seed():
    old, new = (Corpus([read_file("b.txt", data=text(test_columns.PLAIN).encode())]) for text in (before, after))
    return old, make_patch(old, new).to_bytes()


def damaged(data, dice):
    for _ in range(dice.randint(1, 4)):
        start = dice.randint(0, len(data))
        end = start + dice.choice((0, 0, 1, 1, 3, 20, 200))
        copied = data[(source := dice.randint(0, len(data))) : source + dice.randint(1, 40)]
        data = data[:start] + dice.choice((b"", copied, dice.choice(PIECES), dice.choice(PIECES))) + data[end:]
    return data


def damaged_value(value, dice):
    """Still JSON, but not what the format expects."""
    if dice.random() < 0.04:
        return dice.choice(VALUES)
    if isinstance(value, list):
        return [damaged_value(item, dice) for item in value for _ in range(dice.choice((1,) * 15 + (0, 2)))]
    if isinstance(value, dict):
        return {key: damaged_value(item, dice) for key, item in value.items() if dice.random() > 0.03}
    return value


def relabel(file, dice):
    changes = {}
    for place, (tokens, present, *_) in enumerate(file.sentences):
        start = dice.randrange(len(tokens))
        new = Span(start, min(start + dice.randint(1, 3), len(tokens)), dice.choice(("PER", "X", "é,", "2")))
        spans = tuple(sorted([new, *(old for old in present if not old.overlaps(new) and dice.random() < 0.7)]))
        if not file.cannot_hold(place, spans):
            changes[place] = spans
    render(file, changes)


def try_once(name, data, folder, dice):
    """What became of one damaged file."""
    try:
        if name.endswith(".patch"):
            (folder / name).write_bytes(data)
            corpus = patch_seed()[0]
            render(corpus.files[0], patched_spans(corpus, read_patch(folder / name)))
            return "written"
        file = read_file(folder / name, ReadOptions(**dice.choice(OPTIONS)), data=data)
    except SpanmendError:
        return "refused"
    try:
        relabel(file, dice)
    except SpanmendError:
        return "would read differently"
    try:
        render(file, {}, [Sentence(("Bo", "ran"), (Span(0, 1, "PER"),))])
    except SpanmendError:
        return "written"
    return "written and extended"


def fuzz(kind, files, seconds, folder, dice):
    outcomes, crashes, slowest = Counter(), set(), 0.0
    deadline = time.process_time() + seconds
    while (started := time.process_time()) < deadline:
        name, data = dice.choice(files)
        if kind == "JSON" and dice.random() < 0.7:
            data = json.dumps(damaged_value(json.loads(data), dice)).encode()
        elif kind == "DocBin":
            import zlib

            data = zlib.compress(damaged(zlib.decompress(data), dice))
        else:
            data = damaged(data, dice)
        try:
            outcomes[try_once(name, data, folder, dice)] += 1
        except Exception as error:
            outcomes["crashed"] += 1
            if (where := str(traceback.extract_tb(error.__traceback__)[-1])) not in crashes:
                crashes.add(where)
                print(f"{error!r:.200} at {where}\n  {data!r:.600}", file=sys.stderr)
        slowest = max(slowest, time.process_time() - started)
    print(f"{kind}: {outcomes.total():,} files, {dict(outcomes)}, the slowest {slowest:.2f} s", flush=True)
    return not crashes


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--seconds", type=float, default=10, help="CPU time for each parser")
    parser.add_argument("--format", action="append", help="fuzz only this parser")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    chosen = {kind: files for kind, files in seeds(arguments.files).items() if kind in (arguments.format or [kind])}
    with tempfile.TemporaryDirectory() as name:
        (Path(name) / "a.txt").write_text(BRAT_TEXT)
        dice = random.Random(arguments.seed)
        passed = [fuzz(kind, files, arguments.seconds, Path(name), dice) for kind, files in chosen.items()]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
