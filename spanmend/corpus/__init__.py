"""A corpus in memory, and the way from files to it and back.

`model` has the sentences and their spans, `edits` the changes to them, and `nesting` what is particular to spans that
overlap. `reading` turns paths into a corpus: `files/` finds and decodes them, `formats/` parses them, and `text/` cuts
raw text. `writing` puts changed labels back, and `patch` shares them without the text. `comparing/` relates two
versions, and `table/` holds a corpus as arrays, for all that count.
"""
