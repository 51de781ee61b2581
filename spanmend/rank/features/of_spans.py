"""Features of any stretch with a type: how much it looks like a mention of that type.

To add one, write a function and list it in SPAN_FEATURES. It then describes both sites and their alternatives, once
the priors have been refitted with `python -m benchmarks.fit_weights`.
"""

from collections.abc import Iterator

import numpy as np

from spanmend.corpus.table.arrays import logit, ranges
from spanmend.corpus.table.stretches import Stretches
from spanmend.corpus.table.words import CASING_STEP, Trait
from spanmend.rank.features.columns import Column
from spanmend.rank.features.concordance import Usage
from spanmend.rank.features.evidence import READING_FLOOR, Evidence, Reading
from spanmend.rank.settings import SITES
from spanmend.rank.tagger.templates import View

_ALSO_AS_PROBABILITIES = ("span", "type", "outside", "begun_earlier", "goes_on")


def tagger_readings(evidence: Evidence, stretches: Stretches) -> Iterator[Column]:
    for view in View:
        for field, probability in zip(Reading._fields, evidence.read(stretches, view), strict=True):
            name, bears_on_deleting = f"{view.name.lower()}_{field}", field in ("type", "outside")
            yield Column(f"{name}_log_odds", logit(probability, READING_FLOOR), bears_on_deleting)
            if view != View.CONTEXT and field in _ALSO_AS_PROBABILITIES:
                yield Column(name, probability, bears_on_deleting)


def phrase_usage(evidence: Evidence, stretches: Stretches) -> Iterator[Column]:
    """How the whole phrase is labelled elsewhere."""
    in_corpus, in_document = evidence.concordance.of_phrases(stretches)
    yield from _shares("other_documents", Usage(*np.maximum(np.subtract(in_corpus, in_document), 0)))
    for scope, usage in (("corpus", in_corpus), ("document", in_document)):
        for state, count in zip(Usage._fields, usage, strict=True):
            yield Column(f"{scope}_{state}", np.log1p(count), bears_on_deleting=state == "unlabelled")
        yield from _shares(scope, usage)


def edge_words(evidence: Evidence, stretches: Stretches) -> Iterator[Column]:
    """How its first and its last word are labelled elsewhere, and words like them."""
    table, concordance, (start, end, kind) = evidence.table, evidence.concordance, stretches
    for side, positions in (("first", start), ("last", end - 1)):
        usage, words = concordance.of_words(Trait.FORM, positions, kind), table.words[positions]
        yield Column(f"{side}_uses", np.log1p(np.minimum(usage.total, SITES.most_word_uses)))
        yield from _shares(side, usage)
        yield from _shares(f"{side}_in_document", concordance.of_words_nearby(positions, kind))
        yield from _shares(f"{side}_stem", concordance.of_words(Trait.STEM, positions, kind))
        shape = concordance.of_words(Trait.SHAPE, positions, kind)
        yield Column(f"{side}_shape_inside", shape.share_inside, bears_on_deleting=True)
        yield Column(
            f"{side}_in_small_letters", table.traits[words, Trait.CASING] // CASING_STEP, bears_on_deleting=True
        )
        yield Column(f"{side}_has_letters", evidence.has_letters[words])
    yield from _shares("last_suffix", concordance.of_words(Trait.SUFFIX3, end - 1, kind))


def neighbours(evidence: Evidence, stretches: Stretches) -> Iterator[Column]:
    """Whether the tokens before and after it are mentions, or usually would be."""
    table, concordance, (start, end, kind) = evidence.table, evidence.concordance, stretches
    for side, positions in (("before", table.beside(start, -1)), ("after", table.beside(end - 1, 1))):
        their_type = table.labelling.type_at(positions)
        is_unlabelled = (positions >= 0) & (their_type < 0)
        word, shape = (concordance.of_words(trait, positions, kind) for trait in (Trait.FORM, Trait.SHAPE))
        yield Column(f"{side}_nothing", positions < 0)
        yield Column(f"{side}_mention", their_type >= 0, bears_on_deleting=True)
        yield Column(f"{side}_same_type", their_type == kind)
        yield Column(f"{side}_word_inside", is_unlabelled * word.share_inside)
        yield Column(f"{side}_shape_inside", is_unlabelled * shape.share_inside, bears_on_deleting=True)


def spelling(evidence: Evidence, stretches: Stretches) -> Iterator[Column]:
    table, (start, end, _) = evidence.table, stretches
    owner, inside = ranges(start, end)
    words = table.words[inside]
    capitals = np.bincount(owner, evidence.is_capital[words], len(start))
    yield Column("tokens", np.log(end - start), bears_on_deleting=True)
    yield Column("characters", np.log1p(np.bincount(owner, evidence.word_lengths[words], len(start))))
    yield Column("has_signs", np.bincount(owner, ~evidence.has_letters[words], len(start)) > 0)
    yield Column("has_mixed_capitals", (capitals > 0) & (capitals < end - start))


def setting(evidence: Evidence, stretches: Stretches) -> Iterator[Column]:
    """How common its type is, and whether its sentence looks like a headline."""
    table = evidence.table
    yield Column("type_share", np.log(evidence.type_shares[stretches.type] * max(len(table.types), 1)))
    yield Column("capitals_in_sentence", evidence.capital_shares[table.sentence_of[stretches.start]])


def _shares(name: str, usage: Usage) -> Iterator[Column]:
    yield Column(f"{name}_share_same", usage.share(usage.same))
    yield Column(f"{name}_share_other", usage.share(usage.other))
    yield Column(f"{name}_share_unlabelled", usage.share(usage.unlabelled), bears_on_deleting=True)


SPAN_FEATURES = (tagger_readings, phrase_usage, edge_words, neighbours, spelling, setting)
