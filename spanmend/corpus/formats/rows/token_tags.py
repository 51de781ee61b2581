"""A column with one label for each token, such as its part of speech."""

from collections.abc import Sequence
from functools import cache
from itertools import count

from spanmend.corpus.formats.rows.layout import RowLayout
from spanmend.corpus.formats.rows.scanner import RowScanner
from spanmend.corpus.model import Span, Spans
from spanmend.corpus.schemes import UNTAGGED, to_token_tags
from spanmend.corpus.tagging import Reading

_NO_EVIDENCE = ("DEPS", "MISC")


class TokenTags:
    name = "a tag for each token"

    def write(self, spans: Spans, length: int) -> list[str]:
        return to_token_tags(spans, length)

    def cannot_hold(self, spans: Spans) -> str | None:
        if any(span.end - span.start > 1 for span in spans):
            return "a tag belongs to one token, and cannot cover several"
        return next((f"{UNTAGGED!r} means that a token has no tag" for span in spans if span.type == UNTAGGED), None)


class TokenTagLayout(RowLayout):
    def __init__(self, scanner: RowScanner) -> None:
        span_at = cache(lambda token, tag: Span(token, token + 1, tag))  # a few thousand objects, and not millions
        spans = [tuple(map(span_at, count(), tags)) for tags in scanner.tagged.tags]
        for place, tags in enumerate(scanner.tagged.tags):
            if UNTAGGED in tags:
                spans[place] = tuple(span for span in spans[place] if span.type != UNTAGGED)
        super().__init__(scanner, Reading(TokenTags(), spans, {}))
        self.sentences = [one if one.spans else one._replace(unannotated=True) for one in self.sentences]
        self.layer_kind = "tags"

    def is_same(self, old: str, new: str) -> bool:
        return old == new

    def objection(self, sentence: int, spans: Spans) -> str | None:
        old = self.sentences[sentence]
        if objection := super().objection(sentence, spans):
            return objection
        if lost := {span.start for span in old.spans} - {span.start for span in spans}:
            return f"{old.tokens[min(lost)]!r} would be left with no tag"
        roles = self.dialect.roles
        for start, _, tag in set(spans) - set(old.spans):
            token = old.tokens[start]
            first_cell = {roles.token: token, roles.tag: tag}.get(0)
            if first_cell == "#" and not self.dialect.is_row_with_hash(token, tag):
                return f"a line with {token!r} and {tag!r} would be read as a comment"
        return None

    def token_columns(self) -> dict[str, list[list[str]]]:
        roles = self.dialect.roles
        taken = (roles.token, roles.tag, roles.numbering, roles.sentence, roles.document, roles.ids)
        others = [at for at in range(roles.width) if at not in taken and roles.name(at) not in _NO_EVIDENCE]
        columns: dict[str, list[list[str]]] = {roles.name(at): [] for at in others}
        for _, rows in self._rows_by_sentence(self.encoded.decode()) if others else ():
            for at, values in zip(others, columns.values(), strict=True):
                values.append(_column(rows, at, roles.width))
        return columns


def _column(rows: Sequence[Sequence[str]], at: int, width: int) -> list[str]:
    return [row[at] if len(row) == width else UNTAGGED for row in rows]
