"""Running the ML backend.

`link` registers it with a project, and `standalone` runs it as a program of its own. `training` turns a corpus into
its knowledge, `worker` does that in another process, and `retraining` decides when.
"""
