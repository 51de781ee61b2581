"""Lists of words, written compactly."""

Words = tuple[str, ...]


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def phrase_set(text: str) -> frozenset[Words]:
    """Phrases written with `|` between them."""
    return frozenset(tuple(phrase.split()) for phrase in text.split("|"))


ARTICLES = word_set("the a an")
DETERMINERS = ARTICLES | word_set("this that these those")
POSSESSIVES = word_set("'s ’s ʼs ' ’")
