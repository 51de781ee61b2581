"""Records with a list of tokens and a tag for each.

`token_lists` reads and writes them, from the `tag_fields` that it finds. Other fields that repeat the tags are `twins`,
some of them `mention_lists`, and are kept in step.
"""
