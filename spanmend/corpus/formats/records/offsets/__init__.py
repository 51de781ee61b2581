"""Records with a text and spans by offsets: Label Studio, Prodigy, doccano, spaCy, GLiNER, SpERT and CLUENER.

A `survey` finds each document's text and each annotator's spans, in Label Studio's `tasks` or in `flat` records.
The `reader` places those spans, by characters or by `words`. The `layout` writes them back, and `editing` keeps all
that refers to a span, and its own `echoes`, in step with it.
"""
