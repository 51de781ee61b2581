"""Every built-in rule, by name."""

from importlib import import_module

from spanmend.detect.profiles import ALL_RULES
from spanmend.detect.rules.rule import Rule


def _load(name: str) -> Rule:
    module = name.replace("-", "_")
    rule: Rule = getattr(import_module(f"spanmend.detect.rules.{module}"), module)
    return rule


RULES = {name: _load(name) for name in ALL_RULES}
