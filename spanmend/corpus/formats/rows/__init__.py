"""Files with a token on each line.

`columns`, `conllu` and `conll2012` each work out a file's `dialect`: how `cells` are cut, and the `column_roles`.
The `scanner` then turns lines into sentences, and `layout` writes changed tags back into their cells.
"""
