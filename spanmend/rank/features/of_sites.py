"""Features of a site beside the other sites: those of its phrase, its type, its sentence and its document."""

from collections.abc import Iterator

import numpy as np

from spanmend.corpus.table.arrays import group_means, logit, mix
from spanmend.corpus.table.stretches import NO_TYPE, PARTIAL
from spanmend.rank.features.columns import Column, columns_of
from spanmend.rank.features.evidence import READING_FLOOR
from spanmend.rank.features.of_spans import SPAN_FEATURES
from spanmend.rank.features.of_tags import tag_columns
from spanmend.rank.features.sites import Sites
from spanmend.rank.tagger.templates import View


def site_columns(sites: Sites) -> Iterator[Column]:
    if sites.table.has_tags:
        yield from tag_columns(sites.evidence.tags, sites.stretches)
    else:
        yield from columns_of(SPAN_FEATURES, sites.evidence, sites.stretches)
        yield from columns_of(SITE_FEATURES, sites)


def tagger_on_phrase(sites: Sites) -> Iterator[Column]:
    """The tagger's mean reading of all sites with this phrase and type."""
    start, _, kind = sites.stretches
    in_corpus, in_document = mix(sites.phrase, kind), mix(sites.phrase, kind, sites.table.document_at(start))
    for view in (View.SPELLING, View.CONTEXT):
        reading = sites.evidence.read(sites.stretches, view)
        for field, probability in (("type", reading.type), ("outside", reading.outside)):
            log_odds = logit(probability, READING_FLOOR)
            yield Column(f"{view.name.lower()}_{field}", group_means(log_odds, in_corpus))
            yield Column(f"{view.name.lower()}_{field}_in_document", group_means(log_odds, in_document))


def surroundings(sites: Sites) -> Iterator[Column]:
    """Whether its document or its type is doubted, or labelled, more than others are."""
    table, is_gap, (start, _, kind) = sites.table, sites.is_gap, sites.stretches
    document, reading = table.document_at(start), sites.evidence.read(sites.stretches)
    is_doubted = logit(np.where(is_gap, reading.outside, reading.span), READING_FLOOR) < 0
    usual_doubt = group_means(is_doubted, is_gap)
    yield Column("doubt_in_document", group_means(is_doubted, mix(document, is_gap)) - usual_doubt)
    yield Column("doubt_in_type", group_means(is_doubted, mix(kind, is_gap)) - usual_doubt)
    yield Column("type_in_document", group_means(~is_gap, mix(document, kind)) - group_means(~is_gap, kind))
    yield Column("labelled_in_document", group_means(~is_gap, document) - group_means(~is_gap, np.zeros(len(sites))))
    yield Column("mentions_in_sentence", np.log1p(np.bincount(sites.sentence, ~is_gap)[sites.sentence]))
    yield Column("tokens_in_sentence", np.log(np.diff(table.starts)[sites.sentence]))


def rival_phrases(sites: Sites) -> Iterator[Column]:
    """Phrases that are mentions elsewhere, and here lie within the site or reach beyond it."""
    concordance, (start, end, _) = sites.evidence.concordance, sites.stretches
    found = concordance.occurrences
    found = found.take((found.type == PARTIAL) & (found.start < sites.evidence.reviewed_tokens))
    usage, _ = concordance.of_phrases(found._replace(type=np.full(found.size, NO_TYPE)))
    rival, site = sites.stretches.overlapping(found.start, found.end)
    is_within = (found.start[rival] >= start[site]) & (found.end[rival] <= end[site])
    for name, chosen in (("shorter", is_within), ("longer", ~is_within)):
        strongest = np.zeros(len(sites))
        np.maximum.at(strongest, site[chosen], usage.share(usage.other)[rival[chosen]])
        yield Column(name, strongest)


SITE_FEATURES = (tagger_on_phrase, surroundings, rival_phrases)
