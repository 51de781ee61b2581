"""The user's files as they were before any correction.

`store` keeps the byte copies, and `versions` what we have written from each. When the user edits a file that holds our
corrections, `rebasing` takes them back out, with the byte-level merge in `reverting`. `parsing` says how the files
are read (`earlier`, in an upgraded workspace), and `locating` finds a task's sentences in them.
A Label Studio project is kept as a mirror by `mirrors`, through the plug-in that `projects` describes.
"""
