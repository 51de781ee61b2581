"""Raw text, with mentions that are given by their places in it.

A format's module only turns its file into `Document`s and writes `Move`s back. `marks` does all between: sentences,
tokens, spans, and what an edit means for the file's own annotations. `conventions` works out how offsets count.
"""
