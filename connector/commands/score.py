"""`spanmend score`: span F1 and HardEval error rates for any model's predictions."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from connector.commands.options import AsJson, ReadingAgainstTrain
from connector.terminal.console import print_json, progress_bar, say
from connector.terminal.tables import Style, StyleOption, print_table, print_tables


def score(
    gold: Annotated[Path, typer.Argument(help="A file or folder with the right labels.")],
    predicted: Annotated[Path, typer.Argument(help="The same text with a model's labels, in any format.")],
    mode: Annotated[
        Literal["conlleval", "strict"],
        typer.Option(help="Repair mentions with a malformed tag, as conlleval does, or drop them."),
    ] = "conlleval",
    predicted_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The predictions' tag column, if not the one of --column.")
    ] = None,
    style: StyleOption = Style.TABLE,
    as_json: AsJson = False,
    *,
    reading: ReadingAgainstTrain,
) -> None:
    """Rate predictions against gold labels. With --train, the HardEval subsets follow the model's training data."""
    from spanmend.corpus.reading import read_corpus
    from spanmend.measure import scoring

    for_gold = replace(reading, train=())
    for_predicted = replace(for_gold, column=predicted_column or reading.column, with_unannotated=True)
    with progress_bar() as progress:
        truth = read_corpus([gold], for_gold, progress=progress)
        progress("Reading the predictions", 0.3)
        guesses = read_corpus([predicted], for_predicted)
        train = read_corpus(reading.train, for_gold) if reading.train else None
        progress("Scoring", 0.7)
        result = scoring.score(truth, guesses, train=train, mode=mode)
    if as_json or style == Style.JSON:
        print_json(result.to_dict())
    elif style == Style.CSV:
        print_table(result.frame(), style)
    else:
        print_tables(result.tables(), style)
        if not train and result.accuracy is None:
            say("Without --train, the subsets compare each tenth of the gold labels with the other nine.")
