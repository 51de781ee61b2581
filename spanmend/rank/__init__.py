"""Which sentences to review first, and which fixes to offer for them.

`scanning` does the slow work once: it runs the detectors, and trains the `tagger` out of fold. `features` turns that
and the corpus's counts into numbers for each *site*, which is a mention or an unlabelled stretch that might be one.
`models` turns the numbers into probabilities, and learns from what was `reviewed`. `site_ranking` puts those two
together, and `level_ranking` runs it on each of the corpus's `levels`: one if it is flat, two if it nests.
`fixes` makes options of the result, and `queue` adds the detectors' findings and hands out `candidate`s.

`settings` has every number that was chosen by experiment. `simulation` replays a review to measure a change.
"""
