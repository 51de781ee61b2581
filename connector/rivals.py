"""Flags that cannot both hold. The command line beats the environment, which beats `spanmend.toml`."""

import os
from collections.abc import Callable, Mapping, Sequence
from itertools import permutations
from typing import Any, NamedTuple

import typer

from spanmend.detect.options import DetectOptions
from spanmend.errors import SpanmendError

_TYPED = 3
_STRENGTHS = {"COMMANDLINE": _TYPED, "ENVIRONMENT": 2, "DEFAULT_MAP": 1}  # the default map holds the file's values


class _Given(NamedTuple):
    parameter: str
    value: Any
    strength: int


class _Rivals(NamedTuple):
    first: str
    second: str
    exclusive: bool = False
    """Whether typing both is an error. Otherwise the command decides between two that are equally strong."""
    clash: Callable[[Any], bool] = lambda first_value: True


def _uses_no_opinions(detectors: Sequence[str]) -> bool:
    return not DetectOptions(detector=tuple(detectors)).names("tagger", "disagrees")


_RIVALS = (
    _Rivals("--output", "--in-place", exclusive=True),
    _Rivals("--all", "--limit", exclusive=True),
    _Rivals("--json", "--format"),
    _Rivals("--json", "--csv"),
    _Rivals("--export", "--project"),
    *(
        _Rivals("--detector", flag, clash=_uses_no_opinions)
        for flag in ("--predictions", "--encoder", "--model", "--ask")
    ),
)
_ROLES = ("--train", "--dev", "--test")


def settle_rivals(context: typer.Context, values: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """A command's values by parameter, with the weaker of each two rivals back at its default."""
    given = _given_flags(context, values)
    settled = dict(values)
    for rivals in _RIVALS:
        first, second = given.get(rivals.first), given.get(rivals.second)
        if not (first and second and rivals.clash(first.value)):
            continue
        if first.strength != second.strength:
            weaker = first if first.strength < second.strength else second
            settled[weaker.parameter] = defaults[weaker.parameter]
        elif rivals.exclusive and first.strength == _TYPED:
            raise SpanmendError(f"Give {rivals.first} or {rivals.second}, not both.")

    # Roles are rivals path by path: `--test a` takes `a` out of the file's `train`, and leaves the others there.
    for weaker, stronger in permutations((given[role] for role in _ROLES if role in given), 2):
        if weaker.strength < stronger.strength:
            taken = {os.path.realpath(path) for path in stronger.value}
            settled[weaker.parameter] = [
                path for path in settled[weaker.parameter] if os.path.realpath(path) not in taken
            ]
    return settled


def _given_flags(context: typer.Context, values: Mapping[str, Any]) -> dict[str, _Given]:
    """The flags that someone has set, less switches that are set off."""
    given = {}
    for option in context.command.params:
        name = option.name or ""
        source = context.get_parameter_source(name)
        if source and source.name in _STRENGTHS and values[name] not in (None, []) and values[name] is not False:
            given[option.opts[0]] = _Given(name, values[name], _STRENGTHS[source.name])
    return given
