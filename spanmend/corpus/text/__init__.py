"""Raw text and tokens.

`sentences` cuts a text into sentences, and `tokenizing` those into tokens. `display` goes the other way, to what people
read. `positions` counts in visible characters, which stay the same however a text is cut.
"""
