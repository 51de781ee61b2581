"""The parts of an impact study.

`splits` divides the corpus, and `training` carries out each run, through `parallel` and the `cache`. `effects` turns
predictions into gains with intervals, `study` holds those, and `tables` words them.
"""
