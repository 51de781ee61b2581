"""What reviewers see: the labelling `config`, and each stored task as Label Studio imports it.

`tasks` builds a screen from `sentences`, with `token_tags` for parts of speech, or from `checklists`. They share
`parts` and `markup`, which escapes all text. `progress`, `guidelines` and `table` are what the project shows besides.
"""
