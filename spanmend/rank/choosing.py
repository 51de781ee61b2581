"""Weighing a wrong site's alternatives, as the shipped prior and the reviewers' own fixes suggest."""

import numpy as np

from spanmend.rank.alternatives import Alternatives
from spanmend.rank.arrays import Array, logit, mix
from spanmend.rank.regression import Adjustment, Examples, Lesson, Prior
from spanmend.rank.sites import Sites
from spanmend.rank.table import Labelling

_MOST_FIXES_LEARNED = 600
_FEATURE_SPREAD = 0.25


class Chooser:
    def __init__(self, sites: Sites, prior: Prior, wrong: Array, final: Labelling) -> None:
        """`wrong` are the sites that reviewers changed into what `final` holds."""
        self._prior = prior
        self._adjustment: Adjustment | None = None
        if len(wrong):
            alternatives = Alternatives(sites, wrong[np.argsort(mix(wrong))[:_MOST_FIXES_LEARNED]])
            logits, examples = self._examples(alternatives)
            self._adjustment = Lesson(examples).fit(logits, alternatives.are_right(final))

    def shares(self, alternatives: Alternatives) -> Array:
        """The probability that each alternative is the fix, given that its site is wrong."""
        prior, examples = self._examples(alternatives)
        return alternatives.normalize(prior + self._adjustment(examples) if self._adjustment else prior)

    def _examples(self, alternatives: Alternatives) -> tuple[Array, Examples]:
        """Each alternative's log-odds before any verdict, and what verdicts can weigh."""
        inputs = self._prior.standardize(self._prior.stack(alternatives.describe()))
        prior = logit(alternatives.normalize(self._prior(inputs)))
        return prior, Examples.of(_FEATURE_SPREAD * np.column_stack([prior + 2, inputs]), alternatives.keys())
