"""Every number in the ranking that was chosen by experiment, by the stage that uses it.

They were chosen on the benchmark's pairs of corpora. After changing one of TAGGING or SITES, refit the priors.
A *spread* is the standard deviation, in log-odds, of the normal prior on a weight that verdicts teach: the greater it
is, the fewer verdicts it takes to move that weight.
"""

from typing import NamedTuple


class TaggerSettings(NamedTuple):
    learning_rate: float = 0.11
    initial_squares: float = 0.5
    """AdaGrad's accumulator starts here, so that a weight's first step is not a leap."""
    dropout: float = 0.2
    easy_error: float = 0.002
    """An unlabelled token that every fold gets right within this is mostly skipped from then on."""
    plain_word_uses: int = 8
    plain_word_share: float = 0.02
    """A word that is this common, and at most this often in a mention, is mostly skipped from the first epoch on."""
    rechecked_share: float = 0.25
    """Of the sentences, which are read whole in an epoch all the same."""
    least_error: float = 0.01
    """A token that is wrong by less changes no weight."""
    caution: float = 0.75
    """Scores are multiplied by this when tagging, since a tagger is overconfident on text that it has not seen."""
    most_types: int = 80
    """Work grows with the number of types, so rarer ones are told apart from no other."""
    most_weights: int = 50_000_000
    weight_rows_per_token: int = 4
    epochs_on_all: int = 10
    """For a tagger that is trained on all sentences. Out of fold, epochs follow from `tokens_to_read`."""
    tokens_to_read: int = 1_000_000
    fewest_epochs: int = 2
    most_epochs: int = 8
    folds: int = 5
    small_corpus_cells: int = 2_000_000
    """Tokens times labels. Well below this, the tagger is cheap and unsteady, so it is averaged over rounds."""
    small_corpus_folds: int = 10
    most_rounds: int = 4


class SiteSettings(NamedTuple):
    """A gap is an unlabelled stretch that might be a mention. Rival gaps are chosen by these priorities."""

    least_gap_probability: float = 0.002
    context_priority: float = 0.1
    """What the tagger's view of the context alone counts for, beside its full view."""
    capitals_priority: float = 0.3
    opening_capitals_priority: float = 0.01
    single_capital_priority: float = 0.005
    longest_run_of_capitals: int = 5
    longest_gap: int = 12
    least_continuation: float = 0.5
    """A gap grows while the next token is this likely to continue it, given that it is a mention."""
    most_gaps_per_token: float = 0.12
    spare_gaps: int = 2000
    most_word_uses: int = 200
    most_bound_uses: int = 30
    least_span_share: float = 0.02
    """What a span keeps of its probability where the next token seems to continue it."""
    namelike_share: float = 0.02
    """A word is counted by document only if it is in mentions at least this often, beside outside them."""


class ErrorSettings(NamedTuple):
    most_expected_share: float = 0.08
    """Of the mentions, wrong or missed, until verdicts say more. On little data the tagger doubts everything."""
    most_expected_tag_share: float = 0.01
    typical_log_odds: float = -3
    greatest_log_odds: float = 7
    base_rate_spread: float = 0.8
    prior_spread: float = 0.25
    components: int = 64
    component_spread: float = 0.2
    whitening: float = 0.35
    """Components are scaled by their variance to minus this power: 0.5 would make them all alike."""
    variance_floor: float = 0.3
    deviation_floor: float = 0.1
    farthest_deviations: float = 4
    strong_key_spread: float = 1.0
    fair_key_spread: float = 0.6
    weak_key_spread: float = 0.35
    sentences_per_passage: int = 6
    most_confirmed_sites: int = 6000
    """Past this many, the sites that looked right and were right only cost time."""
    share_after_refusal: float = 0.1
    """What unlabelled words keep of their doubt once a reviewer has turned them down as a mention."""
    pooling: float = 1.15
    """A sentence's errors go together, so their hazards add up to less than their sum: by this norm."""
    hazard_per_token: float = 5e-5
    """Of an error at no site."""


class FixSettings(NamedTuple):
    most_types: int = 20
    minor_site_types: int = 4
    usual_types: int = 3
    """How many of the types that reviewers add most are tried on every span."""
    longest_new_span: int = 60
    unusual_share: float = 0.12
    """Of a site's doubt, which a far bound or an unlikely type hardly ever gets."""
    most_fixes_learned: int = 600
    typical_log_odds: float = -2
    feature_spread: float = 0.3
    key_spread: float = 0.8
    most_sites: int = 30
    most_guesses: int = 16
    """In one sentence: each is checked against all of it."""


class OpinionSettings(NamedTuple):
    assumed_noticing: float = 0.6
    """The share of wrong sites at which an opinion is expected to dissent, before its votes say more."""
    assumed_votes: float = 4
    """How many votes that expectation is worth."""
    assumed_false_alarms: float = 0.1
    rounds: int = 20
    support_floor: float = 1e-3
    typical_support: float = -3
    support_spread: float = 0.2
    """Of the tagger's log-odds for the version that a dissent proposes."""
    grade_weight: float = 0.3
    """Of the log-odds of an opinion that gives probabilities, before any verdict."""
    grade_floor: float = 1e-4
    typical_grade: float = -3
    grade_spread: float = 0.25
    dissent_spread: float = 1.2
    assent_spread: float = 0.8
    kind_spread: float = 0.8
    total_spread: float = 0.3
    wish_spread: float = 0.3
    pattern_spread: float = 1.2
    most_weighed_apart: int = 6
    """The opinions that have judged most. The others are weighed by their share in the pattern of dissent."""
    assumed_exactness: float = 0.8
    assumed_fixes: float = 4


class DetectorSettings(NamedTuple):
    detector_spread: float = 1.2
    pattern_spread: float = 1.5
    believed_correction: float = 0.3
    correction_doubt: float = 0.3
    correction_doubt_by_places: float = 0.2
    """One correction says less about a thousand places that annotators all left alone than about three."""
    correction_floor: float = 0.4
    """The model weighs corrections too, but knows nothing of places that it has no site for."""


class OptionSettings(NamedTuple):
    least_chance: float = 0.003
    offered_chance: float = 0.038
    """Given that the sentence is wrong."""
    calibration_headroom: float = 0.6
    """A guess below this share of `offered_chance` is dropped before calibration could lift it."""
    ticked_guess: float = 0.85
    ticked_rule: float = 0.8
    plausible_chance: float = 0.05
    plausible_doubt: float = 0.1
    """Below this and `plausible_chance`, a suggestion would only mislead."""
    refused_from: float = 0.2
    """The confidence from which a declined addition is not suggested again. A wilder guess may have gone unread."""
    split_share: float = 0.4
    """Two parts of one mention make a split only where the second has this share of the first's confidence."""
    quoted_reading: float = 0.3
    """The tagger's probability from which a reason quotes it."""
    most_lessons: int = 2000
    """The latest options: sources grow surer as a review goes on."""
    most_traits: int = 80
    confident: float = 0.4
    tagger_caution: float = 0.5
    correction_caution: float = 0.2
    """The share of a sure guess's log-odds that is withheld at first: one corpus's oddity is another's custom."""
    caution_spread: float = 0.3
    slope_spread: float = 0.1
    trait_spread: float = 0.3


class QueueSettings(NamedTuple):
    flagged_score: float = 0.2
    """The model flags a sentence from this probability on. Rules and chosen detectors flag whatever they find."""
    doubtful_score: float = 0.05
    unexamined_score: float = 0.001


TAGGING, SITES, ERRORS, FIXES = TaggerSettings(), SiteSettings(), ErrorSettings(), FixSettings()
OPINIONS, DETECTORS, OPTIONS, QUEUE = OpinionSettings(), DetectorSettings(), OptionSettings(), QueueSettings()
