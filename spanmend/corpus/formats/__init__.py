"""The formats, in three families. Each has a `read` that takes an `Input` and returns a `Layout`.

`rows/` have a token on each line. `standoff/` have raw text, and mentions that are given by their places in it.
`records/` are JSON, CSV cells and Parquet; a record holds either a tag for each token, or a text with offsets.
Where they have tags, `tagged` reads those as mentions, and `tag_for_each_token` as labels of single tokens.
"""
