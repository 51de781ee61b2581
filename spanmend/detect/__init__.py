"""Finding suspicious places without a model.

`run` calls the `rules/`, which check one mention at a time, and the `detectors/`, which count over the whole corpus.
Each returns a `finding`. `selection` and `profiles` say which of them run, given the `options` and the `kinds` of the
types. `mentions` makes the lists of the paper, and `search/` answers questions about a corpus.
"""
