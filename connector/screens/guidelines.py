"""The team's guidelines, as the project's instructions in Label Studio."""

from markdown_it import MarkdownIt

_OURS = '<div class="spanmend-guidelines">'


def instructions(present: str, guidelines: str) -> str:
    """What someone wrote in Label Studio stays, and our part after it is replaced."""
    theirs = present.partition(_OURS)[0]
    # HTML in the file stays text, and no image is fetched from anywhere.
    markdown = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table").disable("image")
    return f"{theirs}{_OURS}{markdown.render(guidelines)}</div>" if guidelines else theirs
