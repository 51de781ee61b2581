"""From probabilities to what a reviewer reads.

`guessing` makes an edit of each of the model's alternatives, with one of the `reasons`. `disputes` gives each opinion's
versions their chances. `offering` pools those with the rules' fixes, and chooses the options and the suggestion.
"""
