"""A review: the tasks put to reviewers, their verdicts, and the corrections that follow from them.

`record` stores the tasks and the log, and `originals` the user's files as they were. `resolve` is a pure function from
both to corrections and conflicts, and `planning` chooses the next tasks from its result. `session.Review` opens the
three together; the other modules here read a `Review`, to write files or to make tables.
"""
