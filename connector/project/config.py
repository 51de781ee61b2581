"""Which of a project's labels are the corpus, by its labelling config."""

from typing import NamedTuple

from ml_backend.fields import read_fields
from spanmend.corpus.formats.input import Guesses
from spanmend.errors import SpanmendError


class Control(NamedTuple):
    """A `Labels` tag, and the text that it marks."""

    name: str
    text: str
    """The name of the `Text` tag."""
    key: str
    types: tuple[str, ...]

    @property
    def guesses(self) -> Guesses:
        """For the reader, which then has no need to guess them."""
        return Guesses(text_fields=((self.text, ("data", *self.key.split("."))),), control=self.name)


def choose_control(label_config: str, wanted: str | None) -> Control:
    """The only one, or the one that --column names: by its own name, or by its text's if that has no other."""
    controls = [
        Control(name, field.name, field.key, tuple(kind for kind, owner in field.controls.items() if owner == name))
        for field in read_fields(label_config)
        for name in dict.fromkeys(field.controls.values())
    ]
    named = [control for control in controls if wanted in (None, control.name)]
    named = named or [control for control in controls if wanted in (control.text, control.key)]
    if len(named) == 1:
        return named[0]
    listed = ", ".join(f"{control.name} (on ${control.key})" for control in controls)
    problem = "has several sets of labels" if named else f"has no labels named {wanted!r}"
    raise SpanmendError(f"The project {problem}. Give --column one of: {listed}.")
