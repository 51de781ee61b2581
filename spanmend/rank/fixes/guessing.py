"""The model's guesses as findings: each an edit that the rules allow, with a reason that holds for that very edit."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Span
from spanmend.corpus.table.arrays import Integers, Keys, Probabilities, Tally, TypeNumbers, mix
from spanmend.corpus.table.stretches import NO_TYPE, Labelling, Stretches
from spanmend.corpus.table.tokens import RARE_TYPES
from spanmend.corpus.table.words import Trait
from spanmend.detect.finding import Finding
from spanmend.detect.rules import RuleSet
from spanmend.detect.selection import TAGGER
from spanmend.rank.features.evidence import Evidence
from spanmend.rank.fixes.offering import Offer
from spanmend.rank.fixes.reasons import Grounds, explain, subject_of
from spanmend.rank.reviewed import Reviewed


class Guesser:
    def __init__(self, evidence: Evidence, rules: RuleSet, scope: str) -> None:
        self._evidence, self._table, self._rules, self._scope = evidence, evidence.table, rules, scope

    def learn(self, reviewed: Reviewed, final: Labelling, wrong: Stretches) -> None:
        """`final` holds the mentions of the reviewed sentences, and `wrong` are the sites that were changed."""
        self._reviewed, self._final, self._corrected_words = reviewed, final, self._outer_words(wrong)
        vars(self).pop("_present", None)

    def offers(
        self, sites: Stretches, guesses: Stretches, chances: Probabilities, doubts: Probabilities
    ) -> Iterator[Offer]:
        """An offer for each guess at a site. `doubts` is the probability that the site is wrong at all."""
        table = self._table
        kept, fixes = [], []
        places = zip(table.places(guesses.start, guesses.end), guesses.type.tolist(), strict=True)
        for row, ((number, start, end), kind) in enumerate(places):
            if fix := self._fix(number, start, end, None if kind == NO_TYPE else table.types[kind]):
                kept.append(row)
                fixes.append((number, fix))
        rows = np.array(kept, np.int64)
        all_grounds = self._grounds(sites.take(rows), fixes)
        for (number, fix), grounds, chance, doubt in zip(
            fixes, all_grounds, chances[rows].tolist(), doubts[rows].tolist(), strict=True
        ):
            reason, group = explain(table.sentences[number].tokens, fix, grounds, self._scope)
            start, end, _ = fix.extent
            yield Offer(Finding(number, start, end, TAGGER, reason, fix, round(chance, 4), group), 1 - doubt)

    def _fix(self, number: int, start: int, end: int, kind: str | None) -> Edit | None:
        """The edit that puts a span, or nothing, in place of the mentions that it touches, if it may be suggested."""
        if kind == RARE_TYPES:
            return None
        reviewed, guess = self._reviewed, Span(start, end, kind or "")
        spans = reviewed.spans(number)
        fix = Edit.between(filter(guess.overlaps, spans), [guess] if kind else [])
        # The tagger has learned the corpus's habits, bad ones too, so its spans go past the rules first.
        fix = self._rules.mended(self._table.sentences[number]._replace(spans=spans), fix)
        return fix if fix and reviewed.allows(number, fix) and not reviewed.is_judged(number, fix.extent) else None

    def _grounds(self, sites: Stretches, fixes: list[tuple[int, Edit]]) -> Iterator[Grounds]:
        subjects = self._table.stretches((number, [subject_of(fix)]) for number, fix in fixes)
        doubted = self._table.stretches((number, (fix.removed or fix.added)[:1]) for number, fix in fixes)
        deletes, reading = np.array([not fix.added for _, fix in fixes], bool), self._evidence.read(subjects)
        columns = (
            *self._recount(subjects, np.where(deletes, NO_TYPE, subjects.type)),
            np.where(deletes, reading.outside, reading.span),
            self._evidence.read(doubted).span,
            np.isin(self._outer_words(sites), self._corrected_words).any(axis=0),
        )
        return map(Grounds, *(np.asarray(column).tolist() for column in columns))

    def _recount(self, subjects: Stretches, wanted: TypeNumbers) -> tuple[Integers, Integers]:
        """In how many other places these very words are now labelled as wanted, and how many other places there are."""
        phrases = self._table.exact_phrases
        found, own = phrases.occurrences(subjects.start, subjects.end), phrases.keys(subjects.start, subjects.end)
        agreeing = Tally(mix(found.phrase, self._present.state(found.start, found.end)))[mix(own, wanted)]
        return agreeing, Tally(found.phrase)[own] - 1

    @cached_property
    def _present(self) -> Labelling:
        """All mentions, with the corrections so far."""
        table = self._table
        untouched = table.mentions.take(
            ~np.isin(table.sentence_of[table.mentions.start], list(self._reviewed.outcomes))
        )
        mentions = Stretches.join([untouched, self._final.mentions])
        return Labelling(mentions.take(np.argsort(mentions.start)), table.size)

    def _outer_words(self, sites: Stretches) -> Keys:
        """Two rows of keys: for each site's first word and for its last, together with its label."""
        forms = self._table.traits[self._table.words[np.stack([sites.start, sites.end - 1])], Trait.FORM]
        return mix(forms, self._table.labelling.type_at(sites.start))
