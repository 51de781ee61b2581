"""Choosing tasks.

`planner` turns the queue into tasks, with `grouping` and `trials`. `follow_ups` makes those that answers call for.
Both ask `workload` which sentences are spoken for.
"""
