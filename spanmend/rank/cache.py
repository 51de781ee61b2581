"""Results of slow work, kept in a folder under a key made from everything that they depend on."""

import hashlib
import io
import json
import logging
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Span
from spanmend.detect.finding import Finding, Section
from spanmend.files import write_atomically
from spanmend.rank.arrays import Array

_VERSION = 1
Arrays = dict[str, Array]


def cached(folder: Path | None, name: str, inputs: Iterable[str | bytes], compute: Callable[[], Arrays]) -> Arrays:
    """What `compute` gives for these inputs. The folder keeps the latest entry of each name, and no pickle."""
    if folder is None:
        return compute()
    digest = hashlib.sha256()
    for part in inputs:
        digest.update(hashlib.sha256(part.encode(errors="surrogatepass") if isinstance(part, str) else part).digest())
    path = folder / f"{name}-v{_VERSION}-{digest.hexdigest()[:32]}.npz"
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            return dict(stored)
    except OSError, ValueError, EOFError, BadZipFile:
        pass  # missing or damaged
    arrays = compute()
    try:
        for stale in (*folder.glob(f"{name}-v*.npz"), *folder.glob(f".{name}-v*")):
            stale.unlink()
        data = io.BytesIO()
        np.savez(data, allow_pickle=False, **arrays)
        write_atomically(path, data.getvalue(), private=True)  # findings quote the text
    except OSError as error:
        logging.getLogger(__name__).warning(f"Could not keep the {name} in {folder} ({error.strerror}). Going on.")
    return arrays


def pack_findings(findings: Sequence[Finding]) -> Array:
    def plain(finding: Finding) -> tuple[Any, ...]:
        section = finding.section
        return (*finding[:-1], section and (*section[:-1], list(section.fixes.items())))

    return np.frombuffer(json.dumps([plain(finding) for finding in findings]).encode(), np.uint8)


def unpack_findings(packed: Array) -> list[Finding]:
    def edit(sides: list[list[Any]]) -> Edit:
        return Edit(*(tuple(map(Span._make, spans)) for spans in sides))

    findings = []
    for row in json.loads(packed.tobytes()):
        finding = Finding._make(row)
        fix, section = row[Finding._fields.index("fix")], row[-1]
        if fix or section:
            section = section and Section._make([*section[:-1], {number: edit(sides) for number, sides in section[-1]}])
            finding = finding._replace(fix=fix and edit(fix), section=section)
        findings.append(finding)
    return findings
