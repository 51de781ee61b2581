"""What a workspace stores.

`workspace` is the folder, and `database` its SQLite file. `log` keeps tasks and verdicts there, as the types in
`records`, which name their sentences by `anchors`. `migration` brings an earlier format up to date.
"""
