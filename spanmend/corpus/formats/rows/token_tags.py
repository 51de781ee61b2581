"""A column with one label for each token, such as its part of speech."""

from collections.abc import Sequence

from spanmend.corpus.formats.rows.layout import RowLayout
from spanmend.corpus.formats.rows.scanner import RowScanner
from spanmend.corpus.formats.tag_for_each_token import as_token_spans, left_untagged, with_untagged_marked
from spanmend.corpus.model import Spans
from spanmend.corpus.schemes import UNTAGGED

_NO_EVIDENCE = ("DEPS", "MISC")


class TokenTagLayout(RowLayout):
    def __init__(self, scanner: RowScanner) -> None:
        super().__init__(scanner, as_token_spans(scanner.tagged.tags))
        self.sentences = with_untagged_marked(self.sentences)
        self.layer_kind = "tags"

    def is_same(self, old: str, new: str) -> bool:
        return old == new

    def objection(self, sentence: int, spans: Spans) -> str | None:
        old = self.sentences[sentence]
        if objection := super().objection(sentence, spans) or left_untagged(old, spans):
            return objection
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
