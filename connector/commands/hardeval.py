"""`spanmend hardeval`: the sizes of the HardEval token subsets."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from connector.commands.options import AsJson, ReadingAgainstTrain
from connector.terminal.console import print_json, progress_bar

_MEANINGS = {
    "unseen-I": "a new word, inside a mention",
    "unseen-O": "a new word, outside mentions",
    "diff-I": "inside a mention, though {usually} outside",
    "diff-O": "outside mentions, though {usually} inside",
    "diff-etype": "of one type, though {usually} of another",
}


def hardeval(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The corpus file, or folder, whose tokens are counted.")],
    strict: Annotated[bool, typer.Option("--strict", help="Count only labels never seen for a word.")] = False,
    as_json: AsJson = False,
    *,
    reading: ReadingAgainstTrain,
) -> None:
    """Count the tokens whose word is new, or whose label is unusual for their word.

    FILE is compared with --train; without it, each tenth of FILE is compared with the other nine.
    """
    from spanmend.corpus.reading import read_corpus
    from spanmend.detect.detectors.hardeval import subsets

    without_roles = replace(reading, train=())
    with progress_bar() as progress:
        text = read_corpus([file], without_roles, progress=progress).sentences
        train = read_corpus(reading.train, without_roles).sentences if reading.train else None
        progress("Counting", 0.8)
        members = subsets(text, train, strict=strict)
    counts = {name: int(tokens.sum()) for name, tokens in members.items()}
    if as_json:
        print_json(counts)
        return

    import pandas as pd

    from connector.terminal.tables import print_table

    tokens, usually = len(members["unseen-I"]), "always" if strict else "usually"
    rows = [
        (name, count, f"{count / max(1, tokens):.2%}", _MEANINGS[name].format(usually=usually))
        for name, count in counts.items()
    ]
    against = ", ".join(map(str, reading.train)) or "itself, in 10 folds"
    table = pd.DataFrame(rows, columns=["subset", "tokens", "share", "meaning"])
    print_table(table, title=f"{file} ({tokens:,} tokens) against {against}")
