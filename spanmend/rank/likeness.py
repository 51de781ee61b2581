"""What a site has in common with others, so that a verdict on one says something about them."""

from collections.abc import Iterator

import numpy as np

from spanmend.rank.arrays import Array, mix
from spanmend.rank.sites import Sites
from spanmend.rank.table import PARTIAL
from spanmend.rank.words import Trait

# How far, in log-odds, sites that share a key are expected to stray together from what the evidence says.
_STRONG, _FAIR, _WEAK = 1.0, 0.6, 0.35
_SENTENCES_PER_PASSAGE = 6


def likenesses(sites: Sites, rows: Array) -> Iterator[tuple[float, Array]]:
    """Families of keys for sites that are all mentions or all gaps, each family with its spread."""
    evidence, table = sites.evidence, sites.evidence.table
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
    families = {
        _STRONG: (
            (phrase,),
            (present, phrase),
            (present, first[Trait.FORM]),
            (present, last[Trait.FORM]),
            (present, first[Trait.STEM]),
            (present, last[Trait.STEM]),
            (present, table.phrases(start, np.minimum(start + 2, end))),
            (present, table.phrases(np.maximum(start, end - 2), end)),
            (previous, first[Trait.SHAPE]),
            (following, last[Trait.SHAPE]),
            (present, document_opener),
        ),
        _FAIR: (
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
            (present, document, sentence // _SENTENCES_PER_PASSAGE),
            (sentence,),
        ),
        _WEAK: (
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
        ),
    }
    return ((spread, mix(*columns)) for spread, keys in families.items() for columns in keys)
