"""What a project's labelling config says about named entities: which texts are marked, and with which types."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple
from xml.etree import ElementTree

from spanmend.corpus.formats.records.paths import get
from spanmend.detect.kinds import kind_of
from spanmend.errors import SpanmendError


class Field(NamedTuple):
    """A `Text` tag, and the `Labels` controls that mark it."""

    name: str
    key: str
    """Where the text is in a task's data; a dot goes one level down."""
    controls: Mapping[str, str]
    """For each type, the name of the control that offers it."""

    def text_of(self, data: Any) -> str | None:
        # Label Studio imports a plain text file under $undefined$, whatever the config calls the text.
        values = (get(data, path) for path in ((self.key,), ("$undefined$",), tuple(self.key.split("."))))
        return next((value for value in values if isinstance(value, str)), None)


def read_fields(label_config: str) -> list[Field]:
    try:
        root = ElementTree.fromstring(label_config.strip())
    except (ElementTree.ParseError, ValueError) as error:
        raise SpanmendError(f"The project's labelling config is not XML ({error}). Mend it in its settings.") from None
    fields = []
    for text in root.iter("Text"):
        name, source = text.get("name", ""), text.get("value", "")
        controls = {
            label.get("alias") or label.get("value", ""): labels.get("name", "")
            for labels in root.iter("Labels")
            if name in labels.get("toName", "").split(",")
            for label in labels.iter("Label")
        }
        if controls and source.startswith("$") and text.get("valueType") != "url":
            fields.append(Field(name, source[1:], controls))
    if not fields:
        raise SpanmendError(
            "The project does not mark named entities: its labelling config needs a Labels tag that lists the types, "
            "on a Text tag whose text is in the task. Choose another project."
        )
    return fields


def match_types(names: Iterable[str], others: Iterable[str]) -> dict[str, str]:
    """For each name, the same one among the others, or else the one other spelling of it, as PER is of PERSON."""
    ours, theirs = set(names), set(others)
    matches = {name: name for name in ours & theirs}
    for name in ours - theirs:
        kind = kind_of(name)
        rivals, partners = ([n for n in side if kind_of(n) == kind] for side in (ours - theirs, theirs - ours))
        if len(rivals) == len(partners) == 1:
            matches[name] = partners[0]
    return matches
