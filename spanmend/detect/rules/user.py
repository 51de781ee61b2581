"""The user's own rules, from the `[[rule]]` tables of a TOML file."""

import re
import tomllib
from collections.abc import Callable, Collection
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from spanmend.detect.kinds import kind_of
from spanmend.detect.rules.actions import OwnRule, comparable
from spanmend.detect.selection import is_built_in
from spanmend.errors import SpanmendError

_COMMON_KEYS = ("action", "name", "words", "regex", "except", "reason")
_OWN_KEYS = {
    "trim": ("types", "side"),
    "extend": ("types", "side"),
    "retype": ("types", "to"),
    "delete": ("types",),
    "add": ("to",),
    "merge": ("types", "to"),
}
_SIDES = {"start": "start", "left": "start", "end": "end", "right": "end", "both": "both"}


def read_rules(path: Path, known_types: Collection[str]) -> list[OwnRule]:
    """The rules in a file, in its order, for a corpus with these types."""
    try:
        written = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise SpanmendError(f"{path}: {error}. Mend it as TOML, saved in UTF-8.") from error
    tables = written.get("rule", [])
    if "rules" in written or not (isinstance(tables, list) and all(isinstance(table, dict) for table in tables)):
        raise SpanmendError(f"{path}: start each rule with the line [[rule]], in double brackets.")
    return [_read_rule(table, number, path, known_types) for number, table in enumerate(tables, 1)]


def _read_rule(table: dict[str, Any], number: int, path: Path, known_types: Collection[str]) -> OwnRule:
    def mistake(problem: str) -> SpanmendError:
        return SpanmendError(f"{path}, rule {number}: {problem}")

    action = _text(table, "action", mistake).lower()
    if action not in _OWN_KEYS:
        raise mistake(
            f"the action is {repr(action) if action else 'missing'}. Set `action` to one of: {', '.join(_OWN_KEYS)}."
        )
    allowed = (*_COMMON_KEYS, *_OWN_KEYS[action])
    for key in sorted(table.keys() - allowed):
        article = "an" if action[0] in "ae" else "a"
        raise mistake(f"{article} {action} rule has no key {key!r}. Its keys are: {', '.join(allowed)}.")
    side, to = _text(table, "side", mistake).lower(), _text(table, "to", mistake)
    if "side" in allowed and side not in _SIDES:
        raise mistake(f"the side is {repr(side) if side else 'missing'}. Set `side` to start, end or both.")
    if action in ("retype", "add") and not to:
        raise mistake("the new type is missing. Name it with `to`.")
    if any(map(str.isspace, to)):
        raise mistake(f"the type {to!r} holds a space, which tags cannot. Spell it as the corpus does.")
    name = _text(table, "name", mistake) or f"rule-{number}"
    if is_built_in(name):
        raise mistake(f"there is a built-in detector {name!r}. Give the rule another name.")
    types, words, exceptions = (_texts(table, key, mistake) for key in ("types", "words", "except"))
    spellings = {known.casefold(): known for known in known_types}
    for type_name in types:
        if meant := _misspelled(type_name, spellings):
            raise mistake(f"the corpus has no type {type_name!r}. Write {meant!r} if that is the one, or its new name.")
    try:
        regex = re.compile(pattern) if (pattern := _text(table, "regex", mistake)) else None
    except re.error as error:
        raise mistake(f"{table['regex']!r} is not a regular expression: {error}. Mend `regex`.") from error
    if not (words or regex or action == "merge" or (types and "side" not in allowed)):
        raise mistake("it matches nothing. Give it `words` or a `regex`.")
    return OwnRule(
        name=name,
        types=frozenset(map(str.casefold, types)),
        action=action,
        side=_SIDES.get(side, ""),
        to=to if to in known_types else spellings.get(to.casefold(), to),
        words=tuple(words),
        regex=regex,
        exceptions=frozenset(comparable((word,)) for word in exceptions),
        reason=_text(table, "reason", mistake),
    )


def _misspelled(type_name: str, spellings: dict[str, str]) -> str | None:
    """The corpus's type that a name only just misses. One that is simply absent is no mistake: files differ."""
    if type_name.casefold() in spellings:
        return None
    synonyms = [known for known in spellings if kind_of(known) == kind_of(type_name)]
    near = synonyms or get_close_matches(type_name.casefold(), spellings, cutoff=0.8)
    return spellings[near[0]] if near else None


def _text(table: dict[str, Any], key: str, mistake: Callable[[str], SpanmendError]) -> str:
    value = table.get(key, "")
    if not isinstance(value, str):
        raise mistake(f"`{key}` is {value!r}. Write it as one text in quotes.")
    return value.strip()


def _texts(table: dict[str, Any], key: str, mistake: Callable[[str], SpanmendError]) -> list[str]:
    value = table.get(key, [])
    values = value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) and text.strip() for text in values):
        raise mistake(f'`{key}` is {value!r}. Write it as a list of texts in quotes, such as ["der", "die"].')
    return [text.strip() for text in values]
