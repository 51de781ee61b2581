"""Fit the priors that ship with the ranking, and write them to spanmend/rank/models/weights.json.

    python -m benchmarks.fit_weights PAIRS...

The file holds a few numbers for each kind of evidence, and no word or type of any corpus.
"""

import json
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.losses import binary_loss, choice_loss, fit_prior
from benchmarks.pairs import Pair, load_pairs
from spanmend.corpus.nesting import outermost
from spanmend.corpus.table.arrays import Numbers, logit, mix
from spanmend.corpus.table.stretches import Labelling
from spanmend.rank.features.alternatives import Alternatives
from spanmend.rank.features.columns import Columns, by_name
from spanmend.rank.features.evidence import READING_FLOOR, Evidence
from spanmend.rank.features.gaps import find_gaps
from spanmend.rank.features.of_fixes import describe_fixes
from spanmend.rank.features.of_sites import site_columns
from spanmend.rank.features.sites import Fault, Sites
from spanmend.rank.models import prior as shipped
from spanmend.rank.models.prior import FIX, TAG_FIX, Prior, Priors

# Each corpus errs in its own way, so what carries over to the next one is a heavily shrunk model.
FAULT_DECAY = 350
FIX_DECAY = 20
MOST_FIXES = 500


class Sample(NamedTuple):
    """Rows to fit on. A row's group is its site where the rows are alternatives."""

    columns: Columns
    answers: Numbers
    weights: Numbers
    groups: Numbers


@cache
def samples(pair: Pair) -> dict[str, Sample]:
    """For each fault and for the fix, rows that weigh about the same in all, however large the corpus."""
    evidence = Evidence(pair.scan.table, pair.scan.views[0])
    sites, table, random = Sites(evidence, find_gaps(evidence)), pair.scan.table, np.random.default_rng(0)
    final = Labelling(table.stretches(enumerate(map(outermost, pair.truth))), table.size)
    columns, faults = by_name(site_columns(sites)), sites.faults(np.arange(len(sites)), final)
    reading = evidence.read(sites.stretches)
    is_easy = np.where(sites.is_gap, logit(reading.outside, READING_FLOOR) > 3, logit(reading.span, READING_FLOOR) > 2)
    result = {}
    for fault, found in faults.items():
        if (fault == Fault.MISTAGGED) != table.has_tags:
            continue
        eligible = sites.is_gap == (fault == Fault.MISSED)
        _, case, repeats = np.unique(
            mix(sites.phrase, sites.present_type, found), return_inverse=True, return_counts=True
        )
        weights = repeats[case] ** -0.5  # one mistake made a hundred times is not a hundred lessons
        kept = np.zeros(len(sites))
        for stratum, most in ((found, 1000), (~found & is_easy, 1500), (~found & ~is_easy, 2500)):
            kept[stratum & eligible] = min(1, most / max(np.count_nonzero(stratum & eligible), 1))
        rows = np.flatnonzero(random.random(len(sites)) < kept)
        weights = weights[rows] / kept[rows] * 150 / (weights[found & eligible].sum() + 50)
        if np.count_nonzero(found & eligible) >= 3:
            result[fault] = Sample({name: column[rows] for name, column in columns.items()}, found[rows], weights, rows)

    wrong = random.permutation(np.flatnonzero(faults[Fault.WRONG]))
    tried = Alternatives(sites, wrong)
    fixable = wrong[np.bincount(tried.owner, tried.are_right(final)) > 0][:MOST_FIXES]
    options = Alternatives(sites, fixable)
    weights = np.full(len(options.owner), 200 / len(fixable))
    return result | {
        TAG_FIX if table.has_tags else FIX: Sample(
            describe_fixes(options), options.are_right(final), weights, options.owner
        )
    }


def fit(pairs: Sequence[Pair]) -> Priors:
    """Pairs that share their text share some of their weight. A prior that no pair bears on stays as shipped."""
    shares = {pair: sum(map(pair.is_related, pairs)) ** -0.5 for pair in pairs}
    priors: dict[str, Prior] = dict(shipped.shipped_priors())
    for name in (*Fault, FIX, TAG_FIX):
        parts = {pair: samples(pair)[name] for pair in pairs if name in samples(pair)}
        if not parts:
            continue
        names = next(iter(parts.values())).columns
        columns = {column: np.concatenate([part.columns[column] for part in parts.values()]) for column in names}
        answers = np.concatenate([part.answers for part in parts.values()]).astype(float)
        weights = np.concatenate([shares[pair] * part.weights for pair, part in parts.items()])
        corpus = np.repeat(np.arange(len(parts)), [len(part.answers) for part in parts.values()])
        if name in (FIX, TAG_FIX):
            owners = corpus * MOST_FIXES + np.concatenate([part.groups for part in parts.values()])
            priors[name] = fit_prior(columns, choice_loss(answers, weights, owners), FIX_DECAY)
        else:
            priors[name] = fit_prior(columns, binary_loss(answers, weights, corpus), FAULT_DECAY)
    return priors


@cache
def _fitted(pairs: tuple[Pair, ...]) -> Priors:
    return fit(pairs)


def held_out(pair: Pair, pairs: Sequence[Pair]) -> Priors:
    """Priors to score a pair with, from the others that share no text with it."""
    if not (unrelated := tuple(other for other in pairs if not pair.is_related(other))):
        raise SystemExit(f"Every pair shares text with {pair.name}, which leaves nothing to fit on.")
    return _fitted(unrelated)


def write(weights: Priors, path: Path) -> None:
    def field(name: str, value: list[str] | Numbers) -> str:
        return f'  "{name}": {json.dumps(value if isinstance(value, list) else value.astype(float).round(4).tolist())}'

    priors = (
        f' "{name}": {{\n' + ",\n".join(field(*item) for item in prior._asdict().items()) + "\n }"
        for name, prior in weights.items()
    )
    path.write_text('{"version": 1, "priors": {\n' + ",\n".join(priors) + "\n}}\n")


if __name__ == "__main__":
    write(fit(load_pairs(*map(Path, sys.argv[1:]))), Path(shipped.__file__).with_name("weights.json"))
