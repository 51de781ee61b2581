"""Formats that we know and do not read. Each is refused by name, with the way to convert it."""

import re

from spanmend.corpus.formats.input import Input

_HEAD_BYTES = 8192
_SIGNS = {
    rb"\ABZh[1-9]1AY": "a bzip2 archive. Unpack it first, or pack it with gzip",
    rb"\A\xfd7zXZ": "an xz archive. Unpack it first, or pack it with gzip",
    rb"\A.{257}ustar": "a tar archive. Unpack it first",
    rb"\APK\x03\x04.*(\[Content_Types\]\.xml|xl/|_rels/|opendocument\.spreadsheet)": (
        "a workbook or another office document. Save the sheet as CSV"
    ),
    rb"\APK\x03\x04": "a zip archive. Unpack it first; if it is a workbook, save the sheet as CSV",
    rb"\A\xd0\xcf\x11\xe0": "an Excel workbook or a Word file. Save the sheet as CSV",
    rb"\A%PDF-": "a PDF. Give the annotated corpus instead",
    rb"\A(ARROW1|\xff\xff\xff\xff)": "an Arrow file. Save the data set with Dataset.to_parquet",
    rb"\Aversion https://git-lfs": "a Git LFS pointer, not the corpus itself. Run `git lfs pull`",
    rb'<xmi:XMI\b|"%FEATURE_STRUCTURES"': "UIMA XMI or CAS JSON. In INCEpTION, export it as WebAnno TSV 3",
    rb'<!DOCTYPE collection\b|<passage>\s*<(infon|offset)|"passages"\s*:\s*\[.*"(infons|locations)"': (
        "BioC. Convert it to PubTator, for instance with the bioc package"
    ),
    rb'"(rasa_nlu_data|common_examples)"\s*:|(\A|\n)nlu:\s+- |(\A|\n)## intent:': (
        "Rasa training data. Run `rasa data convert nlu -f json`, and save its common_examples as JSON lines"
    ),
}


def refuse_by_name(source: Input) -> None:
    head = source.data[:_HEAD_BYTES]
    for sign, kind in _SIGNS.items():
        if re.search(sign, head, re.DOTALL):
            raise source.error(f"this is {kind}.")
