"""Talking to Label Studio. Nothing here prints.

`client` wraps the SDK, and gives back the types in `remote`; `transport` turns whatever goes wrong into a
`StudioError`. `ledger` remembers what is on which server. `access` finds or starts a server, and a `site` is that
server with its page in the ledger.
"""
