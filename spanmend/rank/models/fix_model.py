"""Which of a wrong site's alternatives is right, as the prior and the reviewers' own fixes suggest."""

from collections import Counter

import numpy as np

from spanmend.corpus.table.arrays import LogOdds, Mask, Matrix, Probabilities, Rows, logit, mix
from spanmend.corpus.table.stretches import Labelling
from spanmend.rank.features.alternatives import Alternatives
from spanmend.rank.features.of_fixes import describe_fixes
from spanmend.rank.features.shared_keys import fix_keys
from spanmend.rank.features.sites import Sites
from spanmend.rank.models.prior import FIX, TAG_FIX, Priors
from spanmend.rank.models.regression import Adjustment, Examples, Regression
from spanmend.rank.settings import FIXES


class FixModel:
    def __init__(self, sites: Sites, priors: Priors, wrong: Rows, final: Labelling) -> None:
        """`wrong` are the sites that reviewers changed into what `final` holds."""
        self._sites, self._prior = sites, priors[TAG_FIX if sites.table.has_tags else FIX]
        self._adjustment: Adjustment | None = None
        table, mentions = sites.table, final.mentions
        added = mentions.type[table.labelling.state(mentions.start, mentions.end) != mentions.type]
        common = Counter(added[added < len(table.types)].tolist()).most_common(FIXES.usual_types)
        self._usual_types = [kind for kind, _ in common]
        if len(wrong):
            sample = wrong[np.argsort(mix(wrong))[: FIXES.most_fixes_learned]]
            alternatives = Alternatives(sites, sample, self._usual_types)
            inputs, log_odds = self._before_verdicts(alternatives)
            regression = Regression(_examples(alternatives, inputs, log_odds))
            self._adjustment = regression.fit(log_odds, alternatives.are_right(final))

    def weigh(self, rows: Rows, minor: Mask) -> tuple[Alternatives, Probabilities]:
        """The alternatives of these sites, and the probability that each is the fix, given that its site is wrong."""
        alternatives = Alternatives(self._sites, rows, self._usual_types, minor)
        inputs, log_odds = self._before_verdicts(alternatives)
        if self._adjustment:
            log_odds = log_odds + self._adjustment(_examples(alternatives, inputs, log_odds))
        return alternatives, alternatives.normalize(log_odds)

    def _before_verdicts(self, alternatives: Alternatives) -> tuple[Matrix, LogOdds]:
        """Each alternative's evidence, and its log-odds by the prior alone."""
        inputs = self._prior.standardize(self._prior.stack(describe_fixes(alternatives)))
        return inputs, logit(alternatives.normalize(self._prior(inputs)))


def _examples(alternatives: Alternatives, inputs: Matrix, log_odds: LogOdds) -> Examples:
    """What verdicts can weigh."""
    features = np.column_stack([log_odds - FIXES.typical_log_odds, inputs])
    return Examples.of(FIXES.feature_spread * features, fix_keys(alternatives))
