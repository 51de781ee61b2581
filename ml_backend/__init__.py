"""An ML backend for Label Studio, which offers fixes and pre-annotations as predictions.

`server` speaks the protocol, and asks the `model`. That reads the `fields` of a project, gets `suggestions` for their
texts, and words them as `results`.
"""

USER = "spanmend"
"""The name in the backend's basic authentication; the password is the secret."""
