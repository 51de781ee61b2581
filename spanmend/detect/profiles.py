"""Which guidelines a corpus follows, and so which rules fit it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from spanmend.corpus.model import Corpus, Sentence
from spanmend.detect.kinds import ONTONOTES, VALUES, kind_of
from spanmend.detect.options import DetectOptions
from spanmend.detect.words import ARTICLES, POSSESSIVES, word_set
from spanmend.errors import SpanmendError


@dataclass(frozen=True)
class Profile:
    """A set of guidelines, as the rules that enforce them."""

    name: str
    rules: tuple[str, ...]
    cautious: bool = True
    """Whether a rule in doubt needs the corpus itself to show the corrected form."""
    basis: str = "as asked"

    def describe(self, skipped: Sequence[str] = ()) -> str:
        listed = f"{len(self.rules)} rules" if len(self.rules) > 5 else ", ".join(self.rules) or "no built-in rule"
        off = f" Switched off: {', '.join(skipped)}." if skipped else ""
        return f"Profile: {self.name} ({self.basis}): {listed}. --profile changes it.{off}"

    def without(self, rule: str) -> Profile:
        return replace(self, rules=tuple(name for name in self.rules if name != rule))


PAPER_RULES = ("determiner", "possessive", "punctuation")
# Each is a module of `rules`, and they are tried in this order. Deletions come first and types last, so that no fix
# tidies what should go, and types are judged on clean boundaries.
ALL_RULES = (
    *("address", "now", "common-noun"),
    *(*PAPER_RULES, "preposition", "language", "title", "royal-title", "money"),
    *("day-and-time", "court-case", "firm-name", "landform", "owner", "maker", "institution"),
    *("ordinal", "duration", "telling-word"),
)
PROFILES = {
    profile.name: profile
    for profile in (
        Profile("ontonotes", ALL_RULES, cautious=False).without("royal-title"),
        Profile("conll", (*PAPER_RULES, "title")),
        Profile("uner", ("determiner", "punctuation", "title", "royal-title")),
        Profile("english", PAPER_RULES),
        Profile("general", ("punctuation",)),
        Profile("none", ()),
    )
}

# Frequent in English and rare in other languages: a fifth of ordinary English text.
_ENGLISH = word_set(
    "the of and to that it with this from by are be been has have had were you they he she his their not but which "
    "will would said its our who what there about 's ’s"
)
FEW_MENTIONS = 200
"""With fewer, a corpus may lack a type, or the signs of its language, by chance."""
_SAMPLED_SENTENCES = 3000
_FEW_WORDS = 150
_CUSTOMARY = 20


def choose_profile(corpus: Corpus, options: DetectOptions = DetectOptions()) -> Profile:
    """The profile that the user named, or else the one that fits the corpus's types and language."""
    if corpus.layer_kind == "tags":
        return replace(PROFILES["none"], basis="rules are about mentions, and these are tags")
    if options.profile is not None:
        return profile_for_types((), options)
    sample = corpus.sentences[:: len(corpus.sentences) // _SAMPLED_SENTENCES + 1]
    if _reads_as_english(sample):
        types = set(corpus.type_counts)
        # Every scheme has these two. Past a few lines, OntoNotes would have shown some of its sixteen others.
        if types <= {"ORG", "LOC"} and corpus.type_counts.total() > _CUSTOMARY:
            types.add("PER")
        profile = profile_for_types(types, options)
    elif options.names("rules", "paper") and corpus.type_counts.total() < FEW_MENTIONS:
        profile = replace(PROFILES["english"], basis="rules were asked for, and the text is too short to rule them out")
    else:
        profile = replace(PROFILES["general"], basis="the text is not English")
    return _less_customs(profile, sample) if profile.cautious else profile


def profile_for_types(types: Collection[str], options: DetectOptions) -> Profile:
    """The profile that the user named, or else the one for English text with these types."""
    if options.profile is not None:
        if options.profile.lower() not in PROFILES:
            raise SpanmendError(f"There is no profile {options.profile!r}. Choose one of: {', '.join(PROFILES)}.")
        return PROFILES[options.profile.lower()]
    spelled = {name.upper() for name in types}
    if len(spelled & ONTONOTES) >= 0.8 * len(spelled):
        return replace(PROFILES["ontonotes"], basis="English, with OntoNotes types")
    if "MISC" in spelled and set(map(kind_of, types)) <= {"PERSON", "ORG", "LOC", "MISC"}:
        return replace(PROFILES["conll"], basis="English, with CoNLL types")
    if spelled <= {"PER", "ORG", "LOC", "OTH"}:
        return replace(PROFILES["uner"], basis="English, with Universal NER types")
    return replace(PROFILES["english"], basis="English, with types of its own")


def _reads_as_english(sentences: Sequence[Sentence]) -> bool:
    """Whether English function words are frequent. A few lines may well have none, so there the alphabet decides."""
    words = [token.lower() for sentence in sentences for token in sentence.tokens[:200] if token[-1:].isalpha()]
    if sum(word in _ENGLISH for word in words) >= 0.08 * len(words):
        return True
    return len(words) < _FEW_WORDS and all(word.isascii() for word in words)


def _less_customs(profile: Profile, sentences: Sequence[Sentence]) -> Profile:
    """Under guidelines that are only guessed, what a corpus does more often than not is no mistake."""
    names = [
        (sentence.tokens, span) for sentence in sentences for span in sentence.spans if kind_of(span.type) not in VALUES
    ]
    articles = [
        (tokens[start].lower() in ARTICLES, start > 0 and tokens[start - 1].lower() in ARTICLES)
        for tokens, (start, _, _) in names
    ]
    possessives = [
        (tokens[end - 1] in POSSESSIVES, not POSSESSIVES.isdisjoint(tokens[end : end + 1]))
        for tokens, (_, end, _) in names
    ]
    for rule, places in (("determiner", articles), ("possessive", possessives)):
        if sum(inside for inside, _ in places) > max(_CUSTOMARY, sum(outside for _, outside in places)):
            profile = profile.without(rule)
    return profile
