"""Flagged sentences for a pull request: as GitHub's workflow commands, or as SARIF 2.1."""

import os
from collections.abc import Sequence
from hashlib import blake2b
from importlib.metadata import version
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from spanmend.corpus.model import Corpus
from spanmend.corpus.text.display import display_string, printable
from spanmend.rank.candidate import Candidate
from spanmend.rank.listing import explanation

_SARIF_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

type Level = Literal["warning", "error"]

# A line break would end the command, and let the corpus's text start one of its own.
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})
_IN_SARIF_TEXT = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]"})  # brackets would make links


def github_command(corpus: Corpus, candidate: Candidate, level: Level) -> str:
    path, line = _place(corpus, candidate)
    properties = {"file": path.as_posix(), "line": str(line), "title": f"spanmend: {candidate.findings[0].detector}"}
    listed = ",".join(f"{name}={value.translate(_IN_PROPERTY)}" for name, value in properties.items())
    return f"::{level} {listed}::{'\n'.join(explanation(corpus, candidate)).translate(_IN_MESSAGE)}"


def sarif_log(corpus: Corpus, candidates: Sequence[Candidate], level: Level) -> dict[str, object]:
    detectors = sorted({candidate.findings[0].detector for candidate in candidates})
    rules = [{"id": name, "shortDescription": {"text": f"Doubtful labels: {name}"}} for name in detectors]
    tool = {"driver": {"name": "spanmend", "version": version("spanmend"), "rules": rules}}
    return {
        "$schema": _SARIF_SCHEMA,
        "version": "2.1.0",
        "runs": [{"tool": tool, "results": [_result(corpus, one, level) for one in candidates]}],
    }


def _result(corpus: Corpus, candidate: Candidate, level: Level) -> dict[str, object]:
    (path, line), sentence = _place(corpus, candidate), corpus.sentences[candidate.sentence]
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    content = f"{display_string(sentence)}\n{printable(repr(sentence.spans))}"
    return {
        "ruleId": candidate.findings[0].detector,
        "level": level,
        "rank": round(100 * candidate.score, 1),
        "message": {"text": "\n".join(map(printable, explanation(corpus, candidate))).translate(_IN_SARIF_TEXT)},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line}}}],
        "partialFingerprints": {"sentence/v1": blake2b(content.encode(), digest_size=16).hexdigest()},
    }


def _place(corpus: Corpus, candidate: Candidate) -> tuple[Path, int]:
    """The path from the repository's root in a workflow, and otherwise from the current folder."""
    file, place = corpus.locate(candidate.sentence)
    path = Path(file.name) if file.address else file.path.resolve()
    here = Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()
    return path.relative_to(here) if path.is_relative_to(here) else path, max(file.sentences[place].line, 1)
