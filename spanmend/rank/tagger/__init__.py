"""A fast tagger for any language and types, trained on the user's own corpus.

`templates` lists what it sees of a token. `crf` has the compiled loops, and explains what they approximate. `training`
runs them over a corpus. `folds` tags each sentence with a model that never saw it, which is what the ranking needs;
`model` trains one on everything, for new text. Probabilities are stored in one byte each, as `surprise`.
"""
