"""Features of an alternative beside its site: how good a fix it would be."""

from collections.abc import Iterator

import numpy as np

from spanmend.corpus.table.arrays import find, logit, ranges
from spanmend.corpus.table.stretches import Stretches
from spanmend.rank.features.alternatives import Alternatives
from spanmend.rank.features.columns import Column, Columns, by_name, columns_of
from spanmend.rank.features.of_spans import SPAN_FEATURES
from spanmend.rank.features.of_tags import tag_columns

_GROWING_FLOOR = 1e-3


def describe_fixes(alternatives: Alternatives) -> Columns:
    """A deletion has no span of its own. It gets separate columns, which describe the mention that it deletes."""
    deletes, stretches = alternatives.deletes, alternatives.stretches
    if alternatives.sites.table.has_tags:
        return by_name(tag_columns(alternatives.sites.evidence.tags, stretches))
    subjects = stretches._replace(type=np.where(deletes, alternatives.replaced.type, stretches.type))
    as_spans = list(columns_of(SPAN_FEATURES, alternatives.sites.evidence, subjects))
    return {
        **{name: values * ~deletes for name, values, _ in as_spans},
        **{f"deleted.{name}": values * deletes for name, values, is_telling in as_spans if is_telling},
        **by_name(columns_of(FIX_FEATURES, alternatives)),
    }


def bounds(alternatives: Alternatives) -> Iterator[Column]:
    """How often this corpus's mentions begin and end at such places."""
    start, end, _ = alternatives.stretches
    for name, values in alternatives.sites.bounds.describe(start, end):
        yield Column(name, values * ~alternatives.deletes)


def kind_of_change(alternatives: Alternatives) -> Iterator[Column]:
    old, new, deletes = alternatives.replaced, alternatives.stretches, alternatives.deletes
    is_gap = alternatives.sites.is_gap[alternatives.site]
    in_place = (new.start == old.start) & (new.end == old.end)
    yield Column("deletes", deletes)
    yield Column("at_gap", is_gap)
    yield Column("fills_gap", in_place & is_gap)
    yield Column("retypes", in_place & ~is_gap & ~deletes)
    yield Column("moves_and_retypes", ~in_place & (new.type != old.type) & ~is_gap)
    yield Column("has_guessed_type", is_gap & (new.type == old.type))


def movement(alternatives: Alternatives) -> Iterator[Column]:
    sites, old, new = alternatives.sites, alternatives.replaced, alternatives.stretches
    for side, before, after, site_bounds in (
        ("start", old.start, new.start, sites.stretches.start),
        ("end", old.end, new.end, sites.stretches.end),
    ):
        yield Column(f"{side}_earlier", np.log1p(np.maximum(before - after, 0)))
        yield Column(f"{side}_later", np.log1p(np.maximum(after - before, 0)))
        yield Column(f"{side}_breaks", np.log1p(sites.bounds.between(after, before)))
        yield Column(f"{side}_at_a_site", find(site_bounds, after) >= 0)
    yield Column("both", (new.start != old.start) & (new.end != old.end))


def tagger_agreement(alternatives: Alternatives) -> Iterator[Column]:
    evidence, (start, end, kind) = alternatives.sites.evidence, alternatives.stretches
    yield Column("predicted", evidence.predicted.state(start, end) == kind)
    yield Column("likeliest_type", evidence.likeliest_types(start, end).argmax(axis=1) == kind)


def growth(alternatives: Alternatives) -> Iterator[Column]:
    """What it takes in from beyond its site."""
    evidence, table = alternatives.sites.evidence, alternatives.sites.table
    old, (start, end, kind) = alternatives.replaced, alternatives.stretches
    owner, inside = ranges(start, end)
    is_beyond = (inside < old.start[owner]) | (inside >= old.end[owner])
    owner, gained, count = owner[is_beyond], inside[is_beyond], len(start)
    gained_type = table.labelling.type_at(gained)
    tokens_gained = np.maximum(end - start - (old.end - old.start), 1)
    labelled = 1 - evidence.read(Stretches(gained, gained + 1, kind[owner])).outside
    cuts_before, cuts_after = table.continues[start] & (start < old.start), table.continues[end] & (end > old.end)
    yield Column("joins_a_run", np.bincount(owner, gained_type == kind[owner], count) == tokens_gained)
    yield Column("merges", np.bincount(owner, gained_type >= 0, count) > 0)
    yield Column("cuts_another", cuts_before | cuts_after)
    yield Column("cost", np.bincount(owner, np.minimum(logit(labelled, _GROWING_FLOOR), 0), count))


FIX_FEATURES = (bounds, kind_of_change, movement, tagger_agreement, growth)
