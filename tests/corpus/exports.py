"""Label Studio tasks, written with brackets: `[Ada]PER left.`"""

import json
import re


def unbracketed(marked):
    """The text, and the start, end and type of each mention in it."""
    text, marks = "", []
    for mention, kind, plain in re.findall(r"\[(.*?)\]([A-Z]+)|([^\[]+)", marked, re.DOTALL):
        if kind:
            marks.append([len(text), len(text) + len(mention), kind])
        text += mention or plain
    return text, marks


def regions(marked, target="body", control="ner"):
    text, marks = unbracketed(marked)
    names = {"from_name": control, "to_name": target, "type": "labels"}
    return [
        {
            "id": f"{target}{start}",
            **names,
            "value": {"start": start, "end": end, "text": text[start:end], "labels": [kind]},
        }
        for start, end, kind in marks
    ]


def task(number, *versions, predicted=None, **data):
    """Each version is one annotator's. With none, give the text as `predicted` or as `body`."""
    body = {"body": unbracketed((*versions, predicted)[0])[0]} if versions or predicted else {}
    return {
        "id": number,
        "data": body | data,
        "annotations": [{"completed_by": user, "result": regions(one)} for user, one in enumerate(versions, 1)],
        "predictions": [{"result": regions(predicted)}] if predicted else [],
    }


def record(marked, **more):
    """As doccano has it."""
    text, marks = unbracketed(marked)
    return {"text": text, "label": marks, **more}


def lines(*records):
    return "".join(json.dumps(one, ensure_ascii=False) + "\n" for one in records)


def write_export(path, *tasks):
    path.write_text(json.dumps(tasks, ensure_ascii=False), "utf-8")
    return path
