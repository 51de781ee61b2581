"""Asking a corpus how it labels something.

`occurrences` finds each place where a phrase or a type stands, through `wording`. `conventions` says what the corpus
does at the edges of its mentions.
"""
