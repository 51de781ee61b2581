"""How long jobs in the library tell their caller how far they are."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called with what is being done and the share of it that is finished, from 0 to 1."""


def silent(step: str, share: float) -> None:
    """The `Progress` of a caller that does not want any."""
