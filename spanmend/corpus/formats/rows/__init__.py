"""Files with a token on each line.

`columns`, `conllu` and `conll2012` each work out a file's `dialect`: how `cells` are cut, and the `column_roles`,
which `headers`, `token_column` and `type_column` help to find. The `scanner` then turns lines into sentences, with
`markers` for the lines that are no rows, and `unbroken` cuts a file that has no sentence breaks. `layout` writes
changed tags back into their cells. It has two variants: `stacked` for nested mentions, and `token_tags` for
parts of speech.
"""
