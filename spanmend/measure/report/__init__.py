"""Everything about a correction effort as one self-contained HTML page.

`page` fills the template in assets/ with the `figures`, the `change_list` and the `annotator_tables`.
"""
