"""Opinions: someone else's labelling of some or all sentences. They rank and suggest, and never decide.

Each module in `sources` makes statements about sentences, in its own tokens and types: see `source`. `aligning` puts
those on the corpus's tokens and `type_mapping` into its types, which gives an `opinion`. `disagreements` lists where
opinions differ from the corpus. The `panel` does all that for the sources that a user named, and keeps the slow ones
at work; `answers` keeps what those have said.
"""
