"""Choosing among a wrong site's alternatives, as the shipped prior and the reviewers' own fixes suggest."""

from typing import NamedTuple

import numpy as np

from spanmend.rank.alternatives import Alternatives
from spanmend.rank.arrays import Array, logit, mix
from spanmend.rank.regression import Adjustment, Examples, Lesson, Prior
from spanmend.rank.sites import Sites
from spanmend.rank.table import Labelling, Stretches

_MOST_FIXES_LEARNED = 600
_FEATURE_SPREAD = 0.25


class Choices(NamedTuple):
    """For each site, the span that most likely belongs there, and a second one if it `splits` in two."""

    best: Stretches
    second: Stretches
    splits: Array
    probability: Array
    """That this is the fix, given that the site is wrong."""


class Chooser:
    def __init__(self, sites: Sites, prior: Prior, wrong: Array, final: Labelling) -> None:
        """`wrong` are the sites that reviewers changed into what `final` holds."""
        self._sites, self._prior = sites, prior
        self._adjustment: Adjustment | None = None
        if len(wrong):
            alternatives = Alternatives(sites, wrong[np.argsort(mix(wrong))[:_MOST_FIXES_LEARNED]])
            logits, examples = self._examples(alternatives)
            self._adjustment = Lesson(examples).fit(logits, alternatives.are_right(final))

    def choose(self, rows: Array) -> Choices:
        alternatives = Alternatives(self._sites, rows)
        prior, examples = self._examples(alternatives)
        shares = alternatives.normalize(prior + self._adjustment(examples) if self._adjustment else prior)
        order = np.lexsort((-shares, alternatives.owner))
        first, second = order[alternatives.firsts], order[np.minimum(alternatives.firsts + 1, len(order) - 1)]
        best, other = alternatives.stretches.take(first), alternatives.stretches.take(second)
        splits = ((other.end <= best.start) | (other.start >= best.end)) & (shares[second] > 0.4 * shares[first])
        splits &= alternatives.owner[second] == alternatives.owner[first]
        return Choices(best, other, splits, shares[first] + splits * shares[second])

    def _examples(self, alternatives: Alternatives) -> tuple[Array, Examples]:
        """Each alternative's log-odds before any verdict, and what verdicts can weigh."""
        inputs = self._prior.standardize(self._prior.stack(alternatives.describe()))
        prior = logit(alternatives.normalize(self._prior(inputs)))
        return prior, Examples.of(_FEATURE_SPREAD * np.column_stack([prior + 2, inputs]), alternatives.keys())
