"""What the standalone backend learns, and how it keeps up with a project.

`training` turns a corpus into the backend's knowledge. `worker` does that in another process, and `retraining`
decides when.
"""
