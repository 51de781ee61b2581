"""A Label Studio project as the corpus.

`mirror` turns the project at an `address` into a JSON export, from a `cache` that fetches only what has changed, and
reads its `config`. `write_back` sends corrections: `goals` has a `stretch` of text for each corrected sentence, `steps`
plans each request, and the `journal` notes it first. `holding` tells from the journal what of ours a task still holds,
so that a review's mirror can leave that out. `watching` and `following` keep up with the annotators. The library
reaches all this through `plug_in`.
"""
