"""Lines that are no rows: what starts a document and gives its id, and what ends a sentence."""

import re
from collections.abc import Sequence

from spanmend.corpus.formats.tagging import is_tag

DOCUMENT_START = "-DOCSTART-"
REMARK_STARTS = ("#", "<", "%", "//", "--", "==", "**", "[", ";;")
NAMES_DOCUMENT = re.compile(
    r"(?i)<(doc|text|article)\b|###\S|[^=]{0,30}?"
    r"(newdoc|doc(ument)?[ _.-]?(id|no|name|start)|(begin|start|new)[ _-]?(of )?doc|medline|pmid)|\W*doc(ument)?\b"
)
ENDS_SENTENCE = re.compile(r"(?i)</?(s|p|doc|text|sentence)\b|#\s*(sent_id|end document)")
_LONGEST_MARKER = 500
_IDS = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"""<.*?\s(?:xml:|doc_?)?(?:id|docno)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))|<""",
        r"#\s*begin document\s*\((.*)\)",
        r"[^=]*=(.*)",
        r"[^:]*:(.*)",
        r"###([^\s#]+)$",
        r".*?(?:doc(?:ument)?(?:[ _.-]?(?:id|no|name))?|pmid)\s+(?!start|begin|id$)(\S+)$",
    )
)


def id_in_marker(line: str) -> str | None:
    """The id in a line that names a document, as `# newdoc id = a7` or `<doc id="a7">`."""
    marker = line[:_LONGEST_MARKER].strip().rstrip(",;")  # a spreadsheet fills the row with empty cells
    found = next(filter(None, (pattern.match(marker) for pattern in _IDS)), None)
    name = next(filter(None, found.groups()), "") if found else ""
    return name.strip().partition("\t")[0].strip('"') or None


def id_after_document_start(cells: Sequence[str]) -> str | None:
    """What follows -DOCSTART- is mostly filler for the other columns, as in `-X- NN O`."""
    after = " ".join(cells).partition(DOCUMENT_START)[2][:_LONGEST_MARKER].strip()
    if bracketed := re.match(r"\((.+)\)", after):
        return bracketed[1]
    name = next(iter(after.split()), "")
    is_filler = is_tag(name) or not name[:1].isalnum() or (name.isalpha() and not name.islower())
    return None if is_filler else name
