"""PubTator, WebAnno TSV and inline XML."""

from html import escape

from spanmend.corpus.formats.standoff.webanno_table import escaped, utf16_length
from spanmend.corpus.nesting import inner_first
from spanmend.corpus.text.display import display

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
        stacks = [[] for _ in sentence.tokens]
        for span in sentence.spans:
            needs_id = span.end - span.start > 1 or sum(map(span.overlaps, sentence.spans)) > 1
            last_id += needs_id
            suffix = f"[{last_id}]" if needs_id else ""
            for stack in stacks[span.start : span.end]:
                stack.append((f"*{suffix}", escaped(span.type) + suffix))
        cells = ["\t".join(map("|".join, zip(*stack, strict=True))) or "_\t_" for stack in stacks]
        lines += ["", "#Text=" + " ".join(sentence.tokens).replace("\\", "\\\\")]
        for at, (token, labels) in enumerate(zip(sentence.tokens, cells, strict=True), 1):
            lines.append(f"{number}-{at}\t{offset}-{offset + utf16_length(token)}\t{escaped(token)}\t{labels}\t")
            offset += utf16_length(token) + 1
    return "\n".join([*lines, ""]).encode()


def tagged(sentence, opening, closing):
    string, offsets = display(sentence)
    characters = [escape(character, quote=False) for character in string]
    for start, end, kind in sorted(sentence.spans, key=inner_first):
        first, last = offsets[start][0], offsets[end - 1][1] - 1
        characters[first] = opening.format(kind) + characters[first]
        characters[last] += closing.format(kind)
    return "".join(characters)


def as_ontonotes(sentences):
    lines = []
    for number, document in enumerate(documents(sentences)):
        tagged_lines = (tagged(sentence, '<ENAMEX TYPE="{}">', "</ENAMEX>") for sentence in document)
        lines += [f'<DOC DOCNO="nw/a/00/a_{number:04}@{number:04}@a@nw@en@on">', *tagged_lines, "</DOC>"]
    return "\n".join([*lines, ""]).encode()


def as_xml(sentences):
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', "<corpus>"]
    for number, document in enumerate(documents(sentences)):
        elements = (f"  <s>{tagged(sentence, '<{}>', '</{}>')}</s>" for sentence in document)
        lines += [f' <doc id="d{number}">', *elements, " </doc>"]
    return "\n".join([*lines, "</corpus>", ""]).encode()


WRITERS = {
    "PubTator": ("corpus.pubtator", as_pubtator),
    "WebAnno TSV": ("corpus.tsv", as_webanno),
    "OntoNotes names": ("corpus.name", as_ontonotes),
    "inline XML": ("corpus.xml", as_xml),
}
