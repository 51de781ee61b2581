"""Which guidelines a corpus follows, and so which rules fit it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from spanmend.corpus.model import Corpus, Sentence
from spanmend.detect.kinds import ONTONOTES, kind_of
from spanmend.detect.options import DetectOptions
from spanmend.errors import SpanmendError


@dataclass(frozen=True)
class Profile:
    """A set of guidelines, as the rules that enforce them."""

    name: str
    rules: tuple[str, ...]
    cautious: bool = True
    """Whether a rule in doubt needs the corpus itself to show the corrected form."""
    basis: str = "as asked"

    def describe(self) -> str:
        return f"Rules follow the {self.name} profile ({self.basis}): {', '.join(self.rules) or 'no built-in rule'}."


PAPER_RULES = ("determiner", "possessive", "punctuation")
PROFILES = {
    profile.name: profile
    for profile in (
        Profile("ontonotes", PAPER_RULES, cautious=False),
        Profile("conll", PAPER_RULES),
        Profile("uner", ("determiner", "punctuation")),
        Profile("english", PAPER_RULES),
        Profile("general", ("punctuation",)),
        Profile("none", ()),
    )
}

# Frequent in English and rare in other languages: a quarter of ordinary English text.
_ENGLISH = frozenset(
    [
        "the",
        "of",
        "and",
        "to",
        "that",
        "it",
        "with",
        "this",
        "from",
        "by",
        "are",
        "be",
        "been",
        "has",
        "have",
        "had",
        "were",
        "you",
        "they",
        "he",
        "she",
        "his",
        "their",
        "not",
        "but",
        "which",
        "will",
        "would",
        "said",
        "its",
        "our",
        "who",
        "what",
        "there",
        "about",
        "'s",
    ]
)
_SAMPLED_SENTENCES = 2000
_FEW_WORDS = 150


def choose_profile(corpus: Corpus, options: DetectOptions = DetectOptions()) -> Profile:
    """The profile that the user named, or else the one that fits the corpus's types and language."""
    return profile_for_types(corpus.type_counts, options, english=reads_as_english(corpus.sentences))


def profile_for_types(types: Collection[str], options: DetectOptions, *, english: bool = True) -> Profile:
    if options.profile is not None:
        if options.profile.lower() not in PROFILES:
            raise SpanmendError(f"There is no profile {options.profile!r}. Choose one of: {', '.join(PROFILES)}.")
        return PROFILES[options.profile.lower()]
    if not english:
        return replace(PROFILES["general"], basis="the text is not English")
    spelled = {name.upper() for name in types}
    kinds = set(map(kind_of, types))
    if spelled & (ONTONOTES - {"ORG", "LOC"}) and len(spelled & ONTONOTES) >= 0.75 * len(spelled):
        return replace(PROFILES["ontonotes"], basis="English, with OntoNotes types")
    if "MISC" in kinds and kinds <= {"PERSON", "ORG", "LOC", "MISC"}:
        return replace(PROFILES["conll"], basis="English, with CoNLL types")
    if "PER" in spelled and spelled <= {"PER", "ORG", "LOC", "OTH"}:
        return replace(PROFILES["uner"], basis="English, with Universal NER types")
    if spelled <= {"ORG", "LOC"}:
        return replace(PROFILES["ontonotes"], basis="English, with OntoNotes types")
    return replace(PROFILES["english"], basis="English, with types of its own")


def reads_as_english(sentences: Sequence[Sentence]) -> bool:
    """Whether English function words are frequent. A few lines may well have none, so there the alphabet decides."""
    sample = sentences[:: len(sentences) // _SAMPLED_SENTENCES + 1]
    words = [token.lower() for sentence in sample for token in sentence.tokens[:200] if token[-1:].isalpha()]
    if sum(word in _ENGLISH for word in words) >= 0.06 * len(words):
        return True
    return len(words) < _FEW_WORDS and all(word.isascii() for word in words)
