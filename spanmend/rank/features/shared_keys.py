"""What a site or a fix has in common with others, so that a verdict on one says something about them.

Each function gives families of keys. Verdicts teach a weight for each key, as readily as its family's spread allows.
"""

from collections.abc import Iterable, Iterator
from itertools import combinations

import numpy as np

from spanmend.corpus.table.arrays import Keys, Mask, Numbers, Positions, Rows, TypeNumbers, mix
from spanmend.corpus.table.stretches import NO_TYPE, PARTIAL
from spanmend.corpus.table.tokens import TokenTable
from spanmend.corpus.table.words import Trait
from spanmend.rank.features.alternatives import Alternatives
from spanmend.rank.features.sites import Sites
from spanmend.rank.settings import ERRORS, FIXES

_PAIRED_MARKS = frozenset('"«»“”„()[]「」『』《》（）')

type Family = tuple[float, Keys]
"""A spread, and a key for each example."""


def site_keys(sites: Sites, rows: Rows) -> Iterator[Family]:
    """For sites that are all mentions or all gaps."""
    evidence, table = sites.evidence, sites.evidence.table
    if table.has_tags:
        return _tag_keys(sites, rows)
    start, end, kind = stretches = sites.stretches.take(rows)
    present, phrase, sentence = sites.present_type[rows], sites.phrase[rows], sites.sentence[rows]
    document = table.documents[sentence]
    edges = table.beside(start, -1), table.beside(end - 1, 1)
    first, last, before, after = (table.traits_at(places).T for places in (start, end - 1, *edges))
    previous, following = before[Trait.LOWER], after[Trait.LOWER]
    earlier, later = (table.traits_at(at)[:, Trait.LOWER] for at in (table.beside(start, -2), table.beside(end - 1, 2)))
    sentence_opener, document_opener = (
        table.traits_at(table.starts[number])[:, Trait.LOWER]
        for number in (sentence, np.searchsorted(table.documents, document))
    )
    shares = evidence.likeliest_types(start, end)
    likeliest = shares.argmax(axis=1)
    shares[present >= 0, present[present >= 0]] = -1
    rival = shares.argmax(axis=1)
    left, right = (np.where(places < 0, PARTIAL, table.labelling.type_at(places)) for places in edges)
    usage = mix(*(np.digitize(count, (1, 2, 6)) for count in evidence.concordance.of_phrases(stretches)[0][:3]))
    shape = mix(first[Trait.SHAPE], last[Trait.SHAPE], np.minimum(end - start, 4))
    strong = (
        (phrase,),
        (present, phrase),
        (present, first[Trait.FORM]),
        (present, last[Trait.FORM]),
        (present, first[Trait.STEM]),
        (present, last[Trait.STEM]),
        (present, table.phrases.keys(start, np.minimum(start + 2, end))),
        (present, table.phrases.keys(np.maximum(start, end - 2), end)),
        (previous, first[Trait.SHAPE]),
        (following, last[Trait.SHAPE]),
        (present, document_opener),
        (_open_marks(table, start, end), after[Trait.SHAPE]),
    )
    fair = (
        (kind,),
        (present, rival),
        (kind, usage),
        (present, phrase, document),
        (present, phrase, previous, following),
        (first[Trait.STEM], document),
        (last[Trait.STEM],),
        (present, first[Trait.PREFIX3]),
        (present, last[Trait.SUFFIX3]),
        (present, last[Trait.SUFFIX2]),
        (kind, previous),
        (kind, following),
        (left >= 0, before[Trait.SHAPE]),
        (right >= 0, after[Trait.SHAPE]),
        (present, before[Trait.SHAPE], after[Trait.SHAPE]),
        (present, sentence_opener),
        (kind, document),
        (present, rival, document),
        (present, document, sentence // ERRORS.sentences_per_passage),
        (sentence,),
    )
    weak = (
        (document,),
        (present, likeliest),
        (shape,),
        (kind, shape),
        (present, first[Trait.SHAPE], first[Trait.CASING], edges[0] < 0),
        (last[Trait.SUFFIX1], last[Trait.SHAPE]),
        (present, left, right),
        (previous,),
        (following,),
        (before[Trait.SUFFIX2],),
        (after[Trait.SUFFIX2],),
        (present, earlier),
        (present, later),
    )
    return _by_strength(strong, fair, weak)


def _open_marks(table: TokenTable, start: Positions, end: Positions) -> Mask:
    """Whether each stretch has an odd number of brackets and quotation marks, and so leaves one open."""
    is_mark = np.array([word in _PAIRED_MARKS for word in table.vocabulary])
    passed = np.append(0, np.cumsum(is_mark[table.words], dtype=np.int32))
    is_odd: Mask = (passed[end] - passed[start]) % 2 == 1
    return is_odd


def _tag_keys(sites: Sites, rows: Rows) -> Iterator[Family]:
    table, (start, end, tag) = sites.table, sites.stretches.take(rows)
    word, columns = table.traits_at(start).T, [values[start] for values in table.columns.values.values()]
    lower, head = word[Trait.LOWER], table.columns.heads[start]
    previous, following, governor = (
        table.traits[table.word_at(at), Trait.LOWER] for at in (table.beside(start, -1), table.beside(start, 1), head)
    )
    left, right, above = (table.labelling.type_at(at) for at in (table.beside(start, -1), table.beside(start, 1), head))
    shares = sites.evidence.likeliest_types(start, end)
    shares[np.arange(len(tag)), tag] = -1
    rival = shares.argmax(axis=1)

    strong = (
        (tag, lower),
        (tag, word[Trait.FORM]),
        (tag, word[Trait.STEM]),
        *((tag, values) for values in columns),
        *((tag, lower, values) for values in columns),
    )
    fair = (
        (tag,),
        (tag, rival),
        (tag, word[Trait.SHAPE], word[Trait.CASING]),
        (tag, word[Trait.PREFIX3]),
        (tag, word[Trait.SUFFIX3]),
        (tag, word[Trait.SUFFIX2]),
        (tag, lower, previous),
        (tag, lower, following),
        (tag, lower, right),
        (tag, lower, above),
        (tag, previous),
        (tag, following),
        *((tag, *pair) for pair in combinations(columns, 2)),
    )
    weak = ((tag, left), (tag, right), (tag, above), (tag, governor), (tag, table.document_at(start)), (lower,))
    return _by_strength(strong, fair, weak)


def _by_strength(*tiers: Iterable[Iterable[Numbers]]) -> Iterator[Family]:
    spreads = ERRORS.strong_key_spread, ERRORS.fair_key_spread, ERRORS.weak_key_spread
    return ((spread, mix(*columns)) for spread, keys in zip(spreads, tiers, strict=True) for columns in keys)


def _tag_fix_keys(table: TokenTable, positions: Positions, old: TypeNumbers, new: TypeNumbers) -> Iterator[Family]:
    word = table.traits_at(positions).T
    traits = (word[trait] for trait in (Trait.NONE, Trait.LOWER, Trait.STEM, Trait.SHAPE, Trait.SUFFIX3))
    columns = (values[positions] for values in table.columns.values.values())
    return ((FIXES.key_spread, mix(old, new, likeness)) for likeness in (*traits, *columns))


def fix_keys(alternatives: Alternatives) -> Iterator[Family]:
    sites, table, site = alternatives.sites, alternatives.sites.table, alternatives.replaced
    present, phrase = sites.present_type[alternatives.site], sites.phrase[alternatives.site]
    (start, end, kind), deletes = alternatives.stretches, alternatives.deletes
    if table.has_tags:
        return _tag_fix_keys(table, start, present, kind)
    left, right = np.sign(start - site.start), np.sign(end - site.end)  # which way each bound moves
    move = mix(left, right, deletes, present == NO_TYPE)
    edges = start, end - 1, table.beside(start, -1), table.beside(end - 1, 1)
    first, last, before, after = (table.traits_at(positions) for positions in edges)
    families = (
        (move, kind == present),
        (start - site.start, end - site.end, present, kind),
        (present, kind),
        (present, kind, left | right, table.document_at(start)),
        (move, table.document_at(start)),
        (table.phrases.keys(start, end), kind),
        (phrase, move, kind),
        (first[:, Trait.STEM], kind, left),
        (last[:, Trait.STEM], kind, right),
        (last[:, Trait.SUFFIX3], present, kind),
        (first[:, Trait.SHAPE], last[:, Trait.SHAPE], move),
        (first[:, Trait.SHAPE], first[:, Trait.CASING], np.minimum(end - start, 3), kind),
        (first[:, Trait.FORM], left, deletes),
        (last[:, Trait.FORM], right, deletes),
        (before[:, Trait.FORM], left),
        (after[:, Trait.FORM], right),
        (before[:, Trait.LOWER], left, kind),
        (after[:, Trait.LOWER], right, kind),
        (before[:, Trait.SHAPE], first[:, Trait.SHAPE], left),
        (last[:, Trait.SHAPE], after[:, Trait.SHAPE], right),
        (before[:, Trait.SHAPE], first[:, Trait.SHAPE], deletes),
        (last[:, Trait.SHAPE], after[:, Trait.SHAPE], deletes),
        (before[:, Trait.FORM], deletes),
        (after[:, Trait.FORM], deletes),
        (np.minimum(np.log2(end - start).astype(int), 4), present == NO_TYPE, kind),
    )
    return ((FIXES.key_spread, mix(*columns)) for columns in families)
