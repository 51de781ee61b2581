"""A candidate as `scan` and `simulate` write it: for programs, and for people."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Corpus, Sentence, Span
from spanmend.corpus.nesting import depths
from spanmend.corpus.schemes import to_bio, to_token_tags
from spanmend.corpus.text.display import bracketed, display, excerpt, place_of, place_record
from spanmend.frames import data_frame
from spanmend.rank.candidate import Candidate, Option

if TYPE_CHECKING:
    import pandas as pd

_CONTEXT_TOKENS = 12


def suggested_tags(corpus: Corpus, candidate: Candidate) -> list[str] | None:
    """In BIO, or as they are where each token has a tag. Those of nested mentions follow, each after a tab."""
    if candidate.suggested is None:
        return None
    file, place = corpus.locate(candidate.sentence)
    length = len(file.sentences[place].tokens)
    if corpus.layer_kind == "tags":
        return to_token_tags(candidate.suggested, length)
    layers = depths(candidate.suggested, start=[()] * file.layout.depth)
    return ["\t".join(tags) for tags in zip(*(to_bio(layer, length) for layer in layers), strict=True)]


def option_records(candidate: Candidate) -> list[dict[str, Any]]:
    return [
        {
            **(finding.fix or Edit())._asdict(),
            "ticked": ticked,
            "chance": chance,
            "detector": finding.detector,
            "reason": finding.reason,
            "opinions": finding.backers,
        }
        for finding, ticked, chance in candidate.options
    ]


def as_record(corpus: Corpus, candidate: Candidate) -> dict[str, Any]:
    """A finding's `start` and `end` count tokens."""
    findings = [
        {
            "detector": finding.detector,
            "reason": finding.reason,
            "start": finding.start,
            "end": finding.end,
            "confidence": finding.confidence,
            "fix": None if finding.fix is None else finding.fix._asdict(),
        }
        for finding in candidate.findings
    ]
    return {
        **place_record(corpus, candidate.sentence),
        "score": round(candidate.score, 4),
        "findings": findings,
        "suggested": suggested_tags(corpus, candidate),
        "options": option_records(candidate),
    }


def candidate_table(corpus: Corpus, candidates: Iterable[Candidate]) -> pd.DataFrame:
    """A row for each candidate. `sentence` is its number in the corpus, and `reason` that of its first finding."""
    rows = []
    for number, score, findings, suggested, _ in candidates:
        sentence, text = corpus.sentences[number], display(corpus.sentences[number])
        labellings = bracketed(text, sentence.spans), None if suggested is None else bracketed(text, suggested)
        detectors = ", ".join(dict.fromkeys(finding.detector for finding in findings))
        place = corpus.locate(number)[0].name, sentence.line, number
        rows.append((*place, score, *labellings, detectors, findings[0].reason, sentence.record))
    return data_frame(rows, ["file", "line", "sentence", "score", "text", "suggested", "detectors", "reason", "record"])


def as_text(corpus: Corpus, candidate: Candidate) -> str:
    """Its place and score, and its explanation."""
    heading = f"{place_of(corpus, candidate.sentence)}  {min(candidate.score, 0.99):.0%}"
    return "\n  ".join([heading, *explanation(corpus, candidate)])


def explanation(corpus: Corpus, candidate: Candidate) -> list[str]:
    """Lines: the words around the doubted places, each option, and any other reasons."""
    sentence, offered = corpus.sentences[candidate.sentence], [option.finding for option in candidate.options]
    fixes = {part for finding in offered for part in (finding.fix, *(finding.fix or Edit()).parts())}
    others = [finding for finding in candidate.findings if finding.fix not in fixes]
    doubted = Span(min(one.start for one in (*offered, *others)), max(one.end for one in (*offered, *others)), "")
    spans = sentence.spans
    if corpus.layer_kind == "tags":  # brackets around every token would hide the doubted ones
        spans = tuple(span for span in spans if any(span.bounds == one.place.bounds for one in (*offered, *others)))
    return [
        excerpt(sentence, spans, doubted, context=_CONTEXT_TOKENS),
        *(_option_line(sentence, option) for option in candidate.options),
        *(f"{finding.detector}: {finding.reason}" for finding in others),
    ]


def _option_line(sentence: Sentence, option: Option) -> str:
    finding, text = option.finding, display(sentence)
    fix = finding.fix
    sides = [bracketed(text, spans, fix.extent) for spans in fix] if fix else ["the same mentions"]
    box = "[x]" if option.ticked else "[ ]"
    return f"{box} {min(option.chance, 0.99):3.0%}  {' → '.join(sides)}  {finding.detector}: {finding.reason}"
