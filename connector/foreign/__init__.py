"""The way back from a Label Studio project that spanmend did not make: its annotations as changes to a corpus.

`tasks` checks what was fetched. `planning` finds its sentences with `matching`, and gives a `plan`, which `printing`
shows and `recording` turns into the same kind of intake as the review's own verdicts.
"""
