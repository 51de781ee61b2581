"""Everything about a correction effort as one self-contained HTML page."""
