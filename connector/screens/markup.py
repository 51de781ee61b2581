"""Pieces of HTML for the review screens. All of the corpus's text is escaped here, and given its direction."""

import html
import re
from collections.abc import Iterable

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Span, Text
from spanmend.corpus.text.display import direction, marked_up, printable

_QUOTED = re.compile(r"(?<=“)[^”]+(?=”)|(?<=\[)[^]]+(?=])")


def escape(string: str) -> str:
    """As text in HTML, and safe to send: a file's or a type's name may hold bytes that are not UTF-8."""
    return html.escape(printable(string))


def prose(string: str) -> str:
    """One of our own sentences. Right-to-left words that it quotes must not carry its numbers along with them."""
    return _QUOTED.sub(r"<bdi>\g<0></bdi>", escape(string))


def paragraph(content: str, style: str = "") -> str:
    return f'<p class="{style}">{content}</p>' if style else f"<p>{content}</p>"


def because(reason: str) -> str:
    return f'<span class="because">{prose(reason)}</span>' if reason else ""


def words(text: Text, start: int, end: int) -> str:
    return escape(text.string[text.offsets[start][0] : text.offsets[end - 1][1]]) if start < end else ""


def labelled(text: Text, spans: Iterable[Span], tag: str, stretch: Span | None = None) -> str:
    """A sentence, or a stretch of it, with its mentions wrapped in `tag` and followed by their types."""

    def closing(kind: str) -> str:
        return f"<small>{escape(kind)}</small></{tag}>" if kind else f"</{tag}>"

    return f'<bdi dir="{direction(text.string)}">{marked_up(text, spans, stretch, f"<{tag}>", closing, escape)}</bdi>'


def difference(text: Text, edit: Edit) -> str:
    """One change, before and after."""
    before, after = labelled(text, edit.removed, "del", edit.extent), labelled(text, edit.added, "ins", edit.extent)
    return f"{before} &nbsp;→&nbsp; {after}{'' if edit.added else ' <small>(no mention)</small>'}"


def concordance_line(text: Text, place: Span, middle: str, remark: str, hint: str) -> str:
    """A row of a checklist. The style sheet lines the rows up on `middle`, and cuts off only its context."""
    before = escape(text.string[: text.offsets[place.start][0]][-70:])
    after = escape(text.string[text.offsets[place.end - 1][1] :][:120])
    return row(before, middle, after, remark, hint, direction(text.string))


def row(before: str, middle: str, after: str, remark: str, hint: str = "", flow: str = "ltr") -> str:
    return (
        f'<span class="line" dir="{flow}" title="{escape(hint[:600])}">'
        f'<span class="before"><span>{before}</span></span>'
        f'<span class="rest"><span class="place">{middle}</span><span class="after">{after}</span></span>'
        f'<span class="change" dir="ltr">{remark}</span></span>'
    )
