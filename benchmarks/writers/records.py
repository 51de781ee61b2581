"""Files of records: lists of tokens and tags, and texts with offsets, in JSON, CSV and Parquet."""

import csv
import gzip
import io
import json

from spanmend.corpus.schemes import to_bio
from spanmend.corpus.text.display import display

SENTENCES_A_TASK = 20
MADE = "2025-01-01T12:00:00.000000Z"


def tags_of(sentence):
    return to_bio(sentence.spans, len(sentence.tokens))


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def table(header, rows, quoting=csv.QUOTE_MINIMAL):
    csv.writer(text := io.StringIO(), quoting=quoting).writerows([header, *rows])
    return text.getvalue().encode()


def hugging_face(sentences):
    return json_lines({"id": str(n), "tokens": one.tokens, "ner_tags": tags_of(one)} for n, one in enumerate(sentences))


def hugging_face_gzipped(sentences):
    return gzip.compress(hugging_face(sentences), compresslevel=6, mtime=0)


def parquet(sentences):
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = sorted({span.type for sentence in sentences for span in sentence.spans})
    names = ["O", *(f"{letter}-{kind}" for kind in types for letter in "BI")]
    numbers = {name: number for number, name in enumerate(names)}
    columns = {
        "id": list(map(str, range(len(sentences)))),
        "tokens": [sentence.tokens for sentence in sentences],
        "ner_tags": [[numbers[tag] for tag in tags_of(sentence)] for sentence in sentences],
    }
    features = {"ner_tags": {"feature": {"names": names, "_type": "ClassLabel"}, "_type": "List"}}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    pq.write_table(pa.table(columns, metadata=metadata), packed := io.BytesIO(), row_group_size=1000)
    return packed.getvalue()


def lists_in_cells(sentences):
    return table(("id", "tokens", "ner_tags"), ((n, list(one.tokens), tags_of(one)) for n, one in enumerate(sentences)))


def sentence_in_a_cell(sentences):
    return table(("text", "labels"), ((" ".join(one.tokens), " ".join(tags_of(one))) for one in sentences))


def with_offsets(sentences):
    """The sentences as one text, and its mentions as a start, an end and a type."""
    strings, mentions, shift = [], [], 0
    for sentence in sentences:
        string, offsets = display(sentence)
        mentions += [
            (shift + offsets[start][0], shift + offsets[end - 1][1], kind) for start, end, kind in sentence.spans
        ]
        strings.append(string)
        shift += len(string) + 1
    return " ".join(strings), mentions


def doccano(sentences):
    texts = (with_offsets([sentence]) for sentence in sentences)
    return json_lines({"id": n, "text": text, "label": mentions} for n, (text, mentions) in enumerate(texts, 1))


def prodigy(sentences):
    def record(sentence):
        text, mentions = with_offsets([sentence])
        words = enumerate(zip(sentence.tokens, display(sentence).offsets, strict=True))
        tokens = [{"text": word, "start": start, "end": end, "id": at} for at, (word, (start, end)) in words]
        spans = [{"start": start, "end": end, "label": kind} for start, end, kind in mentions]
        return {"text": text, "tokens": tokens, "spans": spans, "answer": "accept"}

    return json_lines(map(record, sentences))


def gliner(sentences):
    records = [
        {"tokenized_text": one.tokens, "ner": [(start, end - 1, kind) for start, end, kind in one.spans]}
        for one in sentences
    ]
    return json.dumps(records).encode()


def tasks(sentences):
    """Each task's number, text and regions."""
    for number, first in enumerate(range(0, len(sentences), SENTENCES_A_TASK), 1):
        text, mentions = with_offsets(sentences[first : first + SENTENCES_A_TASK])
        regions = [
            {"start": start, "end": end, "text": text[start:end], "labels": [kind]} for start, end, kind in mentions
        ]
        yield number, text, regions


def studio_json(sentences):
    exported = []
    for number, text, regions in tasks(sentences):
        control = {"from_name": "label", "to_name": "text", "type": "labels"}
        results = [{"id": f"{number}-{at}", **control, "value": region} for at, region in enumerate(regions)]
        annotation = {"id": number, "completed_by": 1, "result": results, "was_cancelled": False}
        exported.append({"id": number, "annotations": [annotation], "data": {"text": text}})
    return json.dumps(exported, separators=(",", ":")).encode()


def studio_csv(sentences):
    header = ("annotation_id", "annotator", "created_at", "id", "label", "lead_time", "text", "updated_at")
    rows = []
    for number, text, regions in tasks(sentences):
        label = json.dumps(regions, ensure_ascii=False, separators=(",", ":")) if regions else ""
        rows.append((number, "1", MADE, number, label, 1.5, text, MADE))
    return table(header, rows, csv.QUOTE_NONNUMERIC)


WRITERS = {
    "Hugging Face JSONL": ("corpus.jsonl", hugging_face),
    "Hugging Face JSONL, gzipped": ("corpus.jsonl.gz", hugging_face_gzipped),
    "Parquet": ("corpus.parquet", parquet),
    "CSV with lists in cells": ("lists.csv", lists_in_cells),
    "CSV with a sentence in a cell": ("sentences.csv", sentence_in_a_cell),
    "doccano JSONL": ("doccano.jsonl", doccano),
    "Prodigy JSONL": ("prodigy.jsonl", prodigy),
    "GLiNER": ("gliner.json", gliner),
    "Label Studio JSON": ("export.json", studio_json),
    "Label Studio CSV": ("export.csv", studio_csv),
}
