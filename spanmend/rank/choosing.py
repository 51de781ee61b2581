"""Weighing a wrong site's alternatives, as the shipped prior and the reviewers' own fixes suggest."""

from collections import Counter

import numpy as np

from spanmend.rank.alternatives import Alternatives
from spanmend.rank.arrays import Array, logit, mix
from spanmend.rank.regression import Adjustment, Examples, Lesson, Prior
from spanmend.rank.sites import Sites
from spanmend.rank.table import Labelling

_MOST_FIXES_LEARNED = 600
_FEATURE_SPREAD = 0.3
_USUAL_TYPES = 3


class Chooser:
    def __init__(self, sites: Sites, prior: Prior, wrong: Array, final: Labelling) -> None:
        """`wrong` are the sites that reviewers changed into what `final` holds."""
        self._sites, self._prior = sites, prior
        self._adjustment: Adjustment | None = None
        table, mentions = sites.evidence.table, final.mentions
        added = mentions.type[table.labelling.state(mentions.start, mentions.end) != mentions.type]
        common = Counter(added[added < len(table.types)].tolist()).most_common(_USUAL_TYPES)
        self._usual_types = [kind for kind, _ in common]
        if len(wrong):
            alternatives = Alternatives(sites, wrong[np.argsort(mix(wrong))[:_MOST_FIXES_LEARNED]], self._usual_types)
            inputs, logits = self._before_verdicts(alternatives)
            lesson = Lesson(_examples(alternatives, inputs, logits))
            self._adjustment = lesson.fit(logits, alternatives.are_right(final))

    def weigh(self, rows: Array, minor: Array) -> tuple[Alternatives, Array]:
        """The alternatives of these sites, and the probability that each is the fix, given that its site is wrong."""
        alternatives = Alternatives(self._sites, rows, self._usual_types, minor)
        inputs, logits = self._before_verdicts(alternatives)
        if self._adjustment:
            logits = logits + self._adjustment(_examples(alternatives, inputs, logits))
        return alternatives, alternatives.normalize(logits)

    def _before_verdicts(self, alternatives: Alternatives) -> tuple[Array, Array]:
        """Each alternative's evidence, and its log-odds by the prior alone."""
        inputs = self._prior.standardize(self._prior.stack(alternatives.describe()))
        return inputs, logit(alternatives.normalize(self._prior(inputs)))


def _examples(alternatives: Alternatives, inputs: Array, logits: Array) -> Examples:
    """What verdicts can weigh."""
    return Examples.of(_FEATURE_SPREAD * np.column_stack([logits + 2, inputs]), alternatives.keys())
