"""Sentences written in each format that is read, as input for timing and fuzzing.

Each module's `WRITERS` maps a format's name to a file name, and to a function from a list of sentences to its bytes.
"""

from benchmarks.writers import records, rows, standoff

WRITERS = rows.WRITERS | records.WRITERS | standoff.WRITERS
