"""CPU time and peak memory of `spanmend check` on one corpus in each format, beside `seqscore validate`.

    python benchmarks/read_speed.py CORPUS.conll [--format NAME]

CORPUS is a BIO column file, which both programs read as it is. The other formats are made from it.
"""

import argparse
import csv
import io
import json
import os
import subprocess
import sys
import tempfile
from multiprocessing import Process
from pathlib import Path

from spanmend.corpus.formats.rows.conll2012 import Brackets
from spanmend.corpus.reading import read_file
from spanmend.corpus.schemes import to_bio
from spanmend.corpus.text import display


def rows(sentence):
    return zip(sentence.tokens, to_bio(sentence.spans, len(sentence.tokens)), strict=True)


def as_csv(number, sentence):
    header = [("Sentence #", "Word", "Tag")] * (number == 0)
    csv.writer(text := io.StringIO()).writerows(header + [(number, *row) for row in rows(sentence)])
    return text.getvalue()


def as_conllu(number, sentence):
    lines = (f"{at}\t{word}\t_\tX\t_\t_\t0\tdep\t_\tNER={tag}\n" for at, (word, tag) in enumerate(rows(sentence), 1))
    return f"# sent_id = {number}\n{''.join(lines)}\n"


def as_conll_2012(_, sentence):
    cells = enumerate(zip(sentence.tokens, Brackets().write(sentence.spans, len(sentence.tokens)), strict=True))
    return "".join(f"nw/a  0 {at:3} {word:>12}  NN  *  -  -  -  - {cell:>10}  -\n" for at, (word, cell) in cells) + "\n"


def as_hugging_face(_, sentence):
    return json.dumps({"tokens": sentence.tokens, "ner_tags": [tag for _, tag in rows(sentence)]}) + "\n"


def as_doccano(_, sentence):
    text, offsets = display(sentence)
    label = [[offsets[start][0], offsets[end - 1][1], kind] for start, end, kind in sentence.spans]
    return json.dumps({"text": text, "label": label}) + "\n"


FORMATS = {
    "CSV": as_csv,
    "CoNLL-U": as_conllu,
    "CoNLL-2012": as_conll_2012,
    "Hugging Face": as_hugging_face,
    "doccano": as_doccano,
}


def measure(name, *command):
    """Print the best of three runs."""
    usages = []
    for _ in range(3):
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{name} failed")
        usages.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024))
    print("{:24} {:6.2f} s {:6} MB".format(name, *min(usages)), flush=True)


def convert(corpus, name, target):
    with Path(target).open("w", encoding="utf-8", newline="") as file:
        file.writelines(FORMATS[name](*pair) for pair in enumerate(read_file(corpus).sentences))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--format", action="append", choices=FORMATS)
    arguments = parser.parse_args()
    programs = Path(sys.executable).parent
    measure("seqscore, columns", programs / "seqscore", "validate", "--labels", "BIO", arguments.corpus)
    measure("spanmend, columns", programs / "spanmend", "check", arguments.corpus)
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.format or FORMATS:
            # In a process of its own, since a child's peak memory starts from its parent's.
            writer = Process(target=convert, args=(arguments.corpus, name, f"{folder}/corpus"))
            writer.start()
            writer.join()
            measure(f"spanmend, {name}", programs / "spanmend", "check", f"{folder}/corpus")


if __name__ == "__main__":
    main()
