"""Two labellings of the same text.

`aligning` relates versions that are cut differently, and `matching` those that are ordered differently. `revisions`
finds what is new since an earlier version, `repeats` what one corpus has twice, and `agreement` where its
annotators differ.
"""
