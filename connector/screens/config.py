"""The project's labelling config, which shows every kind of task. `label_config.xml` is its one source."""

from collections.abc import Iterable
from importlib.resources import files
from itertools import cycle
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

OPTION_KEYS = "zxcvbnjk"
NO_KEY = "ctrl+alt+shift+f12"
"""Left without a key, a box would be given a letter, and a stray press would untick one that is out of sight."""
_MORE_HOTKEYS = ("p", "l", *(f"shift+{key}" for key in "1234567890"))  # Label Studio keeps h, m and u for regions
_FIRST_COLOURS = ("#e6194b", "#3b82f6", "#2ca02c", "#a64ccb", "#f58231")  # the easiest to tell apart
_UNSAFE = {ord("$"): "＄"}  # Label Studio reads $name in a config as a reference to the task's data


def shown_name(kind: str) -> str:
    """A type's name as a label in Label Studio. What cannot be printed, such as an undecodable byte, is escaped."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in kind).translate(_UNSAFE)


def review_config(types: Iterable[str], *, by_character: bool = False) -> str:
    """The screen with the corpus's own types. A type that the file lists keeps its colour and its place."""
    root = _parse("label_config.xml")
    stock = {label.attrib["value"]: label.attrib for label in root.iterfind(".//Labels[@name='label']/Label")}
    wanted = set(types)
    ordered = [kind for kind in stock if kind in wanted] + sorted(wanted - stock.keys())
    hotkeys = dict(zip(ordered, [label["hotkey"] for label in stock.values()] + list(_MORE_HOTKEYS), strict=False))
    unused = [label["background"] for kind, label in stock.items() if kind not in wanted]
    spare = cycle(sorted(unused, key=_FIRST_COLOURS.count, reverse=True) or _FIRST_COLOURS)
    colours = {kind: stock[kind]["background"] if kind in stock else next(spare) for kind in ordered}
    for labels in root.iterfind(".//Labels[@name='label']"):
        labels[:] = [
            Element("Label", value=shown_name(kind), background=colours[kind], hotkey=hotkeys.get(kind, NO_KEY))
            for kind in ordered
        ]
    for text in root.iterfind(".//Text[@granularity]") if by_character else ():
        text.set("granularity", "symbol")  # the browser's idea of a word would keep reviewers from selecting less
    return _text(root)


def lacking(config: str, wanted: str) -> list[str]:
    """The parts of `wanted` that tasks and answers depend on and that a project's config does not have."""
    return sorted(_parts(wanted) - _parts(config))


def _parts(config: str) -> set[str]:
    parts = set()
    for element in ElementTree.fromstring(config or "<View/>").iterfind(".//*[@name]"):
        name = element.attrib["name"]
        source = element.get("toName") or element.get("value")
        parts.add(f"{element.tag} {name!r} on {source}")
        parts.update(f"{child.get('alias') or child.get('value')} in {name!r}" for child in element)
    return parts


def _parse(name: str) -> Element:
    return ElementTree.fromstring(files("connector.screens").joinpath(name).read_bytes())


def _text(root: Element) -> str:
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode")
