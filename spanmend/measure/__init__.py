"""What the corrections changed, and what they were worth.

`pairing` and `releases` put two versions side by side. `changes` counts their differences, and `scoring` rates a
model. `impact` trains models on both, with the machinery in `studies/` and the libraries in `trainers/`. Results are
worded as a `table`, and `report/` puts them on one page.
"""
