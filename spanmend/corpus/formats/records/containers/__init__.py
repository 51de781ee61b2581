"""What records are stored in. Each `container` gives them as plain data, and writes changed ones back.

`json_records` splices `json_text`. `csv_records` finds its `csv_columns` in `csv_text`, and reads `cell_lists`.
`parquet` goes through `arrow_tables`.
"""
