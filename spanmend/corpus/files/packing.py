"""Files compressed with gzip."""

import gzip
import io
import re
import zlib
from pathlib import Path

from spanmend.corpus.limits import MAX_FILE_BYTES
from spanmend.errors import CorpusError

_MAGIC = b"\x1f\x8b"
_CHUNK_BYTES = 1 << 24
_NAMED_HEADER = re.compile(rb"\x1f\x8b\x08\x08.{6}([^\0]*)\0", re.DOTALL)


def is_packed(data: bytes) -> bool:
    return data.startswith(_MAGIC)


def unpacked(path: Path, data: bytes) -> bytes:
    """The contents of a gzip file. Any other comes back as it is."""
    if not is_packed(data):
        return data
    try:
        # Measured first, so that a small file that unpacks to a huge one is refused without filling the memory.
        with gzip.open(io.BytesIO(data)) as file:
            while file.read(_CHUNK_BYTES):
                if file.tell() > MAX_FILE_BYTES:
                    raise CorpusError(path, f"it unpacks to over {MAX_FILE_BYTES:,} bytes, the limit. Split it up.")
            file.seek(0)
            return file.read()
    except (OSError, EOFError, zlib.error) as error:
        raise CorpusError(path, f"this gzip file is damaged ({error}). Get it again.") from None


def packed_like(original: bytes, data: bytes) -> bytes:
    """`data`, compressed if the original was, with the name and the time that are stored in that."""
    if not is_packed(original):
        return data
    header = _NAMED_HEADER.match(original)
    name, time = header[1].decode("latin-1") if header else "", int.from_bytes(original[4:8], "little")
    with gzip.GzipFile(name, "wb", compresslevel=6, fileobj=(packed := io.BytesIO()), mtime=time) as file:
        file.write(data)
    return packed.getvalue()
