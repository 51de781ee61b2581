"""A module for each detector. To add one, call it in `spanmend.detect.run`, and name it in `selection`.

Three have helpers here: `odd_pairs` reads `minorities`, `surprises` reads `hardeval`, and `misaligned` uses `slips` to
find a shift and `shifting` to make it.
"""
