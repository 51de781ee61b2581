"""Made-up corpora with nested mentions, and with parts of speech."""

import json
from itertools import product

from spanmend.corpus.text.display import join_tokens
from tests.corpus.cases import spans

TITLES = ("president", "king", "envoy", "treasurer")
COUNTRIES = ("Peru", "Chile", "Mali", "Nepal", "Fiji", "Togo")
JOBS = [f"The [{title} of [{country}]GPE]JOB spoke ." for title, country in product(TITLES, COUNTRIES)]

ANIMALS, VERBS = ("dog", "cat", "fox", "owl", "hen", "ram"), ("sleeps", "waits", "sings", "runs", "eats")
CLAUSES = [f"the/DET {animal}/NOUN {verb}/VERB ./PUNCT" for animal, verb in product(ANIMALS, VERBS)]
_RELATIONS = ("det", "nsubj", "root", "punct")


def write_nested(path, *lines):
    """Bracketed sentences as JSON lines with offsets."""
    records = []
    for line in lines:
        text = join_tokens([word.lstrip("[").partition("]")[0] for word in line.split()])
        label = [[text.offsets[start][0], text.offsets[end - 1][1], kind] for start, end, kind in spans(line)]
        records.append(json.dumps({"text": text.string, "label": label}) + "\n")
    path.write_text("".join(records))
    return path


def write_treebank(path, *lines):
    """Clauses of four words as CoNLL-U. The first two words of each make one multiword token."""
    blocks = []
    for line in lines:
        words = [word.split("/") for word in line.split()]
        rows = [["1-2", words[0][0] + words[1][0], *"________"]]
        for number, ((form, tag), head, relation) in enumerate(zip(words, "2303", _RELATIONS, strict=True), 1):
            rows.append([str(number), form, form, tag, "_", "_", head, relation, "_", "_"])
        blocks.append("".join("\t".join(row) + "\n" for row in rows) + "\n")
    path.write_text("".join(blocks))
    return path
