"""PubTator, WebAnno TSV and inline XML."""

from html import escape

from spanmend.corpus.formats.standoff.webanno_table import escaped, utf16_length
from spanmend.corpus.text import cut_at_spans, display

SENTENCES_A_DOCUMENT = 20


def documents(sentences):
    return [sentences[at : at + SENTENCES_A_DOCUMENT] for at in range(0, len(sentences), SENTENCES_A_DOCUMENT)]


def as_pubtator(sentences):
    lines = []
    for number, document in enumerate(documents(sentences), 1):
        texts = [display(sentence) for sentence in document]
        lines += [f"{number}|t|{texts[0].string}", f"{number}|a|{' '.join(text.string for text in texts[1:])}"]
        origin = 0
        for sentence, (string, offsets) in zip(document, texts, strict=True):
            for first, last, kind in sentence.spans:
                start, end = offsets[first][0], offsets[last - 1][1]
                lines.append(f"{number}\t{origin + start}\t{origin + end}\t{string[start:end]}\t{kind}\t-")
            origin += len(string) + 1
        lines.append("")
    return "\n".join(lines).encode()


def as_webanno(sentences):
    """The format holds one document."""
    layer = "de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value"
    lines = ["#FORMAT=WebAnno TSV 3.3", f"#T_SP={layer}", ""]
    offset = last_id = 0
    for number, sentence in enumerate(sentences, 1):
        cells = ["_\t_"] * len(sentence.tokens)
        for start, end, kind in sentence.spans:
            last_id += end - start > 1
            suffix = f"[{last_id}]" if end - start > 1 else ""
            cells[start:end] = [f"*{suffix}\t{escaped(kind)}{suffix}"] * (end - start)
        lines += ["", "#Text=" + " ".join(sentence.tokens).replace("\\", "\\\\")]
        for at, (token, labels) in enumerate(zip(sentence.tokens, cells, strict=True), 1):
            lines.append(f"{number}-{at}\t{offset}-{offset + utf16_length(token)}\t{escaped(token)}\t{labels}\t")
            offset += utf16_length(token) + 1
    return "\n".join([*lines, ""]).encode()


def tagged(sentence, element):
    pieces = ((escape(piece, quote=False), kind) for piece, kind in cut_at_spans(display(sentence), sentence.spans))
    return "".join(element.format(text=piece, type=kind) if kind else piece for piece, kind in pieces)


def as_ontonotes(sentences):
    lines = []
    for number, document in enumerate(documents(sentences)):
        tagged_lines = (tagged(sentence, '<ENAMEX TYPE="{type}">{text}</ENAMEX>') for sentence in document)
        lines += [f'<DOC DOCNO="nw/a/00/a_{number:04}@{number:04}@a@nw@en@on">', *tagged_lines, "</DOC>"]
    return "\n".join([*lines, ""]).encode()


def as_xml(sentences):
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', "<corpus>"]
    for number, document in enumerate(documents(sentences)):
        elements = (f"  <s>{tagged(sentence, '<{type}>{text}</{type}>')}</s>" for sentence in document)
        lines += [f' <doc id="d{number}">', *elements, " </doc>"]
    return "\n".join([*lines, "</corpus>", ""]).encode()


WRITERS = {
    "PubTator": ("corpus.pubtator", as_pubtator),
    "WebAnno TSV": ("corpus.tsv", as_webanno),
    "OntoNotes names": ("corpus.name", as_ontonotes),
    "inline XML": ("corpus.xml", as_xml),
}
