"""Sizes far above any real corpus, past which a file is refused at once."""

MAX_FILE_BYTES = 2 * 1024**3
MAX_SENTENCE_TOKENS = 10_000
MAX_TYPES = 1_000
MAX_TOKEN_TAGS = 10_000
MAX_TYPE_LENGTH = 200
