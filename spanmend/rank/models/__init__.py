"""From numbers to probabilities, and learning from verdicts.

The `error_model` says how likely each site is to be wrong, and the `fix_model` which alternative is then right. Both
start from a `prior` that ships in weights.json, and add a `regression` on the verdicts. `opinion_weights` says what
outside opinions count for in each. `corrections` repeats reviewers' own fixes. `detector_precision` and
`option_calibration` correct the confidence of findings and of options, through one small `logistic` fit.

Each learns from all verdicts anew, so that what it believes depends on nothing else.
"""
