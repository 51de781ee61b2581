"""Keeping a review and its server in step. Nothing here prints.

Out: `projects` makes and repairs the projects, `delivery` sends tasks, and `seating` opens and closes them.
In: the `exporter` gets annotated tasks with `fetching`, or `exports` reads them from a file; `intake` plans what they
mean for the log, with `verdicts`, `witness`, `people` and `adoption`.
`link` joins both directions, and `live` keeps them turning.
"""
