"""Fields of a span that only repeat its text, its length or its type. An edit must change them too."""

import re
from dataclasses import dataclass, field

from spanmend.corpus.formats.records.paths import Json

Key = str | int
_SAMPLE_SPANS = 200
_LENGTH = re.compile(r"(?i).*len(gth)?")
_TYPE_NUMBER = re.compile(r"(?i)(label|type|tag|class|category)_?(id|idx|index)")


@dataclass
class Echoes:
    """Learned from a file's first spans: a field counts if it fits in all of them."""

    texts: set[Key] = field(default_factory=set)
    lengths: set[Key] = field(default_factory=set)
    type_numbers: set[Key] = field(default_factory=set)
    seen: int = 0

    def learn(self, item: Json, covered: str) -> None:
        if self.seen < _SAMPLE_SPANS:
            fields = dict(enumerate(item)) if isinstance(item, list) else item
            texts = {key for key, value in fields.items() if value == covered}
            lengths = {key for key, value in fields.items() if value == len(covered) and _LENGTH.fullmatch(str(key))}
            self.texts = self.texts & texts if self.seen else texts
            self.lengths = self.lengths & lengths if self.seen else lengths
            self.type_numbers |= {key for key in fields if _TYPE_NUMBER.fullmatch(str(key))}
            self.seen += 1

    @property
    def keys(self) -> set[Key]:
        return self.texts | self.lengths | self.type_numbers

    def following(self, item: Json, covered: str | None, of_same_type: Json) -> Json:
        """The span with these fields for its new text, if it has one, and as another span of its type has them."""
        new: dict[Key, Json] = {key: of_same_type[key] for key in self.type_numbers if key in (of_same_type or ())}
        if covered is not None:
            new |= dict.fromkeys(self.texts, covered) | dict.fromkeys(self.lengths, len(covered))
        if isinstance(item, list):
            return [new.get(key, value) for key, value in enumerate(item)]
        return {key: new.get(key, value) for key, value in item.items()}
