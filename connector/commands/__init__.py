"""A module for each command, with a function of the same name. `options` and `versions` hold what several share.

A command imports the library inside its function, so that `--help` stays quick.
"""
