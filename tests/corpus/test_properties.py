"""In every scheme and format, any labels are read as written, and any edit gives the file that has the new ones."""

import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spanmend.corpus.model import Span
from spanmend.corpus.writing import render
from tests.corpus.cases import read

# The letters of a mention's first, middle and last token, and of one that is a single token.
LETTERS = {"BIO": "BIIB", "IO": "IIII", "IOB1": "IIII", "BIOES": "BIES", "BILOU": "BILU", "BMES": "BMES"}
WORDS = ["Ada", "é", "北", "#", '"', ",", "0", "O", "😀", "12"]
# Enough to tell the scheme and the columns, as the rest of a real file does.
OPENING = (("Anna", "Bell", "Cole", "Dora", "met", "me", "here"), (Span(0, 3, "PER"), Span(3, 4, "PER")))


@st.composite
def labellings(draw, length):
    kinds = draw(st.lists(st.sampled_from([None, "same", "PER", "work-of_art"]), min_size=length, max_size=length))
    spans = []
    for at, kind in enumerate(kinds):
        if kind == "same" and spans and spans[-1].end == at:
            spans[-1] = spans[-1]._replace(end=at + 1)
        elif kind not in (None, "same"):
            spans.append(Span(at, at + 1, kind))
    return tuple(spans)


@st.composite
def versions(draw):
    texts = draw(st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=6).map(tuple), min_size=1, max_size=4))
    return [[OPENING, *((tokens, draw(labellings(len(tokens)))) for tokens in texts)] for _ in range(2)]


def tags_of(tokens, spans, scheme):
    tags = ["O"] * len(tokens)
    for start, end, kind in spans:
        first, middle, last, only = LETTERS[scheme]
        letters = [only] if end - start == 1 else [first, *middle * (end - start - 2), last]
        if scheme == "IOB1" and start and tags[start - 1].endswith(kind):
            letters[0] = "B"
        tags[start:end] = [f"{letter}-{kind}" for letter in letters]
    return tags


def by_row(template):
    def write(sentences, scheme):
        numbered = (enumerate(zip(one[0], tags_of(*one, scheme), strict=True), 1) for one in sentences)
        return "\n".join("".join(template.format(i=i, word=w, tag=t) for i, (w, t) in rows) for rows in numbered)

    return write


def as_csv(sentences, scheme):
    rows = [(n, *pair) for n, one in enumerate(sentences) for pair in zip(one[0], tags_of(*one, scheme), strict=True)]
    csv.writer(text := io.StringIO()).writerows([("sentence_id", "word", "tag"), *rows])
    return text.getvalue()


def as_json(sentences, scheme):
    return json.dumps([{"tokens": one[0], "ner_tags": tags_of(*one, scheme)} for one in sentences], indent=1)


def as_conll_2012(sentences, _):
    brackets = {"O": "*", "B": "({}*", "I": "*", "E": "*)", "S": "({})"}
    text = by_row("d 0 {i} {word} N * - - - - <{tag}> -\n")(sentences, "BIOES")
    for tag in ["O", *(f"{letter}-{kind}" for letter in "BIES" for kind in ("PER", "work-of_art"))]:
        text = text.replace(f"<{tag}>", brackets[tag[0]].format(tag[2:]))
    return text


def offsets_of(tokens, spans):
    return [[len(" ".join((*tokens[:start], ""))), len(" ".join(tokens[:end])), kind] for start, end, kind in spans]


def as_doccano(sentences, _):
    return "\n".join(json.dumps({"text": " ".join(one[0]), "label": offsets_of(*one)}) for one in sentences)


def as_prodigy(sentences, _):
    spans = ([dict(zip(("start", "end", "label"), s, strict=True)) for s in offsets_of(*one)] for one in sentences)
    return "\n".join(json.dumps({"text": " ".join(one[0]), "spans": next(spans)}) for one in sentences)


TAGGED = {
    "spaces": by_row("{word} N {tag}\n"),
    "tabs": by_row("{i}\t{word}\t{tag}\t-\n"),
    "CoNLL-U": by_row("{i}\t{word}\t_\t_\t_\t_\t0\t_\t_\tname={tag}\n"),
    "CSV": as_csv,
    "JSON": as_json,
}
CASES = [(name, scheme) for name in TAGGED for scheme in LETTERS]
OTHERS = {"CoNLL-2012": as_conll_2012, "doccano": as_doccano, "Prodigy": as_prodigy}


def without_adjacent(sentences):
    return [(tokens, tuple(s for s in spans if all(s.start != o.end for o in spans))) for tokens, spans in sentences]


@pytest.mark.parametrize(("name", "scheme"), CASES + [(name, None) for name in OTHERS])
@settings(max_examples=20)
@given(versions())
def test_an_edit_gives_the_file_with_the_new_labels(name, scheme, versions):
    old, new = map(without_adjacent, versions) if scheme == "IO" else versions
    write = (TAGGED | OTHERS)[name]
    file = read(write(old, scheme))
    assert [one[:2] for one in file.sentences] == old
    assert render(file, {place: spans for place, (_, spans) in enumerate(new)}) == write(new, scheme).encode()


@settings(max_examples=20)
@given(versions())
def test_brat(tmp_path_factory, versions):
    old, new = versions
    path = tmp_path_factory.getbasetemp() / "property.ann"
    path.with_suffix(".txt").write_text("\n".join(" ".join(tokens) for tokens, _ in old), "utf-8")
    file = read("", path)
    for version in (old, new):
        file = read(render(file, {place: spans for place, (_, spans) in enumerate(version)}), path)
        assert [one[:2] for one in file.sentences] == version
