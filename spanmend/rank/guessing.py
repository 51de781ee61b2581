"""The model's guesses as findings: each an edit that the rules allow, with a reason that holds for that very edit."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Span
from spanmend.detect.finding import Finding
from spanmend.detect.places import Places
from spanmend.detect.rules import RuleSet
from spanmend.rank.arrays import Array, mix
from spanmend.rank.offering import Offer
from spanmend.rank.reasons import TAGGER, Grounds, explain, subject_of
from spanmend.rank.scanning import Scan
from spanmend.rank.settled import Settled
from spanmend.rank.sites import Sites
from spanmend.rank.table import NO_TYPE, RARE_TYPES, Labelling, Stretches
from spanmend.rank.words import Trait

_NO_MENTION = " "  # no type has this name


class Guesser:
    def __init__(self, scan: Scan, sites: Sites) -> None:
        self._sites, self._table, self._judge = sites, scan.table, scan.judge
        self._rules = RuleSet.for_corpus(scan.corpus, scan.detecting, scan.reference)
        self._places = Places(scan.table.words, scan.table.starts)

    def learn(self, settled: Settled, final: Labelling, wrong: Array) -> None:
        """`final` holds the mentions of the settled sentences, and `wrong` are the sites that were changed."""
        self._settled, self._final, self._corrected_words = settled, final, self._outer_words(wrong)
        self._counts: dict[tuple[object, ...], int] = {}
        vars(self).pop("_present", None)

    def offers(self, rows: Array, guesses: Stretches, chances: Array, doubts: Array) -> Iterator[Offer]:
        """An offer for each guess at a site in `rows`. `doubts` is the probability that the site is wrong at all."""
        numbers = self._sites.sentence[rows].tolist()
        fixes = list(map(self._fix, numbers, self._spans(guesses)))
        kept = np.flatnonzero([fix is not None for fix in fixes])
        found = [(numbers[row], fixes[row] or Edit()) for row in kept.tolist()]
        for (number, fix), grounds, chance, doubt in zip(
            found, self._grounds(rows[kept], found), chances[kept].tolist(), doubts[kept].tolist(), strict=True
        ):
            reason, group = explain(self._table.sentences[number].tokens, fix, grounds, self._judge)
            yield Offer(Finding(number, *fix.extent[:2], TAGGER, reason, fix, round(chance, 4), group), 1 - doubt)

    def _fix(self, number: int, guess: Span) -> Edit | None:
        """The edit that puts this span in place of the mentions that it touches, if it may be suggested."""
        if guess.type == RARE_TYPES:
            return None
        settled, spans = self._settled, self._settled.spans(number)
        fix = Edit.between(filter(guess.overlaps, spans), [guess] * (guess.type != _NO_MENTION))
        if fix.added:
            # The tagger has learned the corpus's habits, bad ones too, so its spans go past the rules first.
            mended = fix.apply(spans)
            for broken in self._rules.check(self._table.sentences[number]._replace(spans=mended)):
                if broken.fix and broken.confidence > 0.5 and guess in broken.fix.removed:
                    fix = Edit.between(spans, broken.fix.apply(mended))
        return fix if fix and settled.allows(number, fix) and not settled.is_judged(number, fix.extent) else None

    def _grounds(self, rows: Array, fixes: list[tuple[int, Edit]]) -> Iterator[Grounds]:
        table, evidence = self._table, self._sites.evidence
        subjects = table.stretches((number, (subject_of(fix),)) for number, fix in fixes)
        deletes = np.array([not fix.added for _, fix in fixes], bool)
        reading = evidence.read(subjects)
        wanted = np.where(deletes, NO_TYPE, subjects.type)
        doubted = table.stretches((number, (fix.removed or fix.added)[:1]) for number, fix in fixes)
        columns = (
            np.where(deletes, reading["outside"], reading["span"]),
            evidence.read(doubted)["span"],
            np.isin(self._outer_words(rows), self._corrected_words).any(axis=0),
        )
        counts = map(self._recount, subjects.start.tolist(), subjects.end.tolist(), wanted.tolist())
        return (Grounds(*count, *rest) for count, *rest in zip(counts, *(c.tolist() for c in columns), strict=True))

    def _recount(self, start: int, end: int, wanted: int) -> tuple[int, int]:
        """In how many other places these very words are now labelled as wanted, and how many other places there are."""
        starts = self._places.like(start, end)
        if len(starts) == 1:
            return 0, 0
        if (key := (starts[0], end - start, wanted)) not in self._counts:
            self._counts[key] = int(np.sum(self._present.state(starts, starts + end - start) == wanted))
        return self._counts[key], len(starts) - 1

    @cached_property
    def _present(self) -> Labelling:
        """All mentions, with the corrections so far."""
        table = self._table
        untouched = table.mentions.take(~np.isin(table.sentence_of[table.mentions.start], list(self._settled.outcomes)))
        mentions = Stretches.join([untouched, self._final.mentions])
        return Labelling(mentions.take(np.argsort(mentions.start)), table.size)

    def _outer_words(self, rows: Array) -> Array:
        """Keys for each site's first word and for its last, together with its label."""
        table, (start, end, _) = self._table, self._sites.stretches.take(rows)
        return mix(table.traits[table.words[np.stack([start, end - 1])], Trait.FORM], self._sites.present_type[rows])

    def _spans(self, stretches: Stretches) -> Iterator[Span]:
        table = self._table
        first, names = table.starts[table.sentence_of[stretches.start]], [*table.types, _NO_MENTION]
        start, end = (stretches.start - first).tolist(), (stretches.end - first).tolist()
        return map(Span, start, end, map(names.__getitem__, stretches.type.tolist()))
