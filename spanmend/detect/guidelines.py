"""A team's annotation guidelines as text, for its reviewers and for a language model."""

from pathlib import Path

from spanmend.errors import SpanmendError

_LONGEST_GUIDELINES = 200_000


def read_guidelines(path: Path) -> str:
    if not path.is_file() or path.stat().st_size > _LONGEST_GUIDELINES:
        raise SpanmendError(
            f"--guidelines: {path} is not a file of at most {_LONGEST_GUIDELINES:,} bytes. Give a short text."
        )
    try:
        return path.read_text("utf-8-sig").strip()
    except UnicodeDecodeError:
        raise SpanmendError(
            f"--guidelines: {path} is not text in UTF-8. Save it as plain text or Markdown, in UTF-8."
        ) from None
