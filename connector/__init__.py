"""The `spanmend` program, and all that talks to Label Studio.

`cli` gathers the `commands/`, whose flags `settings` and `rivals` complete and check. A review is opened by `opening`,
ranked by `planning`, and then run in `steps` or live by `hosting`. Those use `sync/` to move tasks and verdicts,
`screens/` for what reviewers see, `studio/` to call a server, and `embedded/` to be one. `project/` treats a project as
the corpus, `foreign/` takes verdicts from other projects, and `backend/` runs the ML backend. `terminal/` prints.
"""
