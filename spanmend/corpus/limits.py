"""Sizes far above any real corpus, past which a file is refused at once."""

LARGE_CORPUS_TOKENS = 250_000
"""No limit: from here on, a user would notice the wait, so work is kept or done in the background."""

MAX_FILE_BYTES = 2 * 1024**3
MAX_SENTENCE_TOKENS = 10_000
MAX_TYPES = 1_000
MAX_TOKEN_TAGS = 10_000
MAX_TYPE_LENGTH = 200
