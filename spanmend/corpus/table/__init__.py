"""A corpus as NumPy arrays, for everything that counts: the detectors, the tagger and the ranking.

`tokens.TokenTable` numbers every token from the start of the first sentence. `stretches` holds runs of those positions,
and `phrases` finds where the same words stand again. `words` describes each word by its spelling. `arrays` names the
kinds of array, and has the few operations on them that all of these share. Where each token has a tag, `columns`
holds the rest of its row, and `tag_counts` says how tokens like it are tagged.
"""
