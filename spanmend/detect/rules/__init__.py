"""Annotation guidelines as rules, one to a module."""

from spanmend.detect.rules.ruleset import RuleSet

__all__ = ["RuleSet"]
