"""The layers that a WebAnno TSV file declares, and which of their features holds the mentions' types."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from spanmend.corpus.formats.input import Input, quoted

FIRST_FEATURE = 3
"""The columns before it are a row's address, offsets and text."""
_DECLARATION = re.compile(r"#T_(SP|CH|RL)=(.*)")
_EMPTY_CELL = r"_? *+(?:[\t\n]|\Z)"
_BUILT_IN = "de.tudarmstadt.ukp.dkpro."
_NAMED_ENTITY = "de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity"
_ANY_LAYER = "uima.tcas.Annotation"
_LIKELY_LAYER = re.compile(r"(?i:(?<!id)entit|mention|name)|NER?(?![a-z])")
_LIKELY_FEATURE = re.compile(r"(?i)(?<!id)entit|label|type|value|tag|class|categor|kind|^ner?$")


class Layer(NamedTuple):
    kind: str
    """SP for spans, CH for chains, RL for relations."""
    name: str
    features: dict[int, str]
    """By column."""

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def slot_targets(self) -> list[int]:
        """A slot takes two columns: its roles, and then the addresses of what fills them."""
        return [column + 1 for column, feature in self.features.items() if feature.startswith("ROLE_")]


class Feature(NamedTuple):
    layer: Layer
    column: int

    @property
    def name(self) -> str:
        return f"{self.layer.short_name}.{self.layer.features[self.column]}"

    def is_called(self, name: str) -> bool:
        layer, own = self.layer, self.layer.features[self.column]
        names = (own, layer.name, layer.short_name, self.name, f"{layer.name}.{own}", str(self.column + 1))
        return name.replace("|", ".").casefold() in map(str.casefold, names)

    def is_filled_in(self, written: str) -> bool:
        """Whether any row has an annotation of its layer."""
        cells_before = rf"\n[0-9](?:[^\t\n]*+\t){{{self.column}}}"
        return re.search(rf"{cells_before}(?!{_EMPTY_CELL})", written) is not None

    @property
    def is_named_as_type(self) -> bool:
        return _LIKELY_FEATURE.search(self.layer.features[self.column]) is not None

    @property
    def likelihood(self) -> tuple[bool, ...]:
        """Of holding the types of named entities, going by its names."""
        layer = self.layer
        is_likely_layer = _LIKELY_LAYER.search(layer.short_name) is not None
        return layer.name == _NAMED_ENTITY, is_likely_layer, self.is_named_as_type


class Header:
    def __init__(self, source: Input, written: str) -> None:
        first_text = written.find("\n#Text=")
        lines = (written[:first_text] if first_text > 0 else written).split("\n")
        self.empty_layer: Layer | None = None
        """The one that would have been read if it had annotations."""
        self.layers: list[Layer] = []
        self.width = FIRST_FEATURE
        for line in lines:
            if found := _DECLARATION.match(line):
                name, *features = found[2].strip().split("|")
                self.layers.append(Layer(found[1], name, dict(enumerate(features or [""], self.width))))
                self.width += len(self.layers[-1].features)
        self.features = list(self._plain_features())
        self.types = self._feature_with_types(source, written)
        """None where the file has no layer of mentions: INCEpTION leaves out those that a document does not use."""

    def references(self) -> dict[int, Layer]:
        """The columns whose addresses may be those of mentions, each with the layer that it belongs to."""
        names = (self.types.layer.name, _ANY_LAYER) if self.types else ()
        return {
            column: layer
            for layer in self.layers
            for column, feature in layer.features.items()
            if feature.removeprefix("BT_") in names
        }

    def _plain_features(self) -> Iterator[Feature]:
        for layer in self.layers:
            slots = {column for target in layer.slot_targets for column in (target - 1, target)}
            if layer.kind == "SP":
                yield from (Feature(layer, column) for column in layer.features if column not in slots)

    def _feature_with_types(self, source: Input, written: str) -> Feature | None:
        read_before = next((one.name for one in self.features if one.name == source.guesses.control), None)
        wanted = source.options.column or read_before
        usual = [one for one in self.features if ".ner." in one.layer.name or not one.layer.name.startswith(_BUILT_IN)]
        candidates = [one for one in self.features if one.is_called(wanted)] if wanted else usual
        if not candidates and wanted and usual:
            choices = ", ".join(one.name for one in self.features)
            raise source.error(f"it has no layer or feature {quoted(wanted)}. Give --column one of {choices}.")
        if not wanted and len({one.layer.name for one in candidates}) > 1:
            candidates = self._filled_if_first_is_empty(candidates, written)
        likeliest = max((one.likelihood for one in candidates), default=())
        best = [one for one in candidates if one.likelihood == likeliest]
        if len(best) > 1:
            choices = ", ".join(one.name for one in best)
            raise source.error(f"the types of its mentions could be in any of {choices}. Name one with --column.")
        return best[0] if best else None

    def _filled_if_first_is_empty(self, candidates: list[Feature], written: str) -> list[Feature]:
        first = max(candidates, key=lambda one: one.likelihood)
        if first.is_filled_in(written):
            return candidates
        filled = [one for one in candidates if any(one.likelihood) and one.is_filled_in(written)]
        if filled:
            self.empty_layer = first.layer
        return filled or candidates
