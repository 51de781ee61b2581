"""`spanmend impact`: the paper's Tables 3 and 4, for the user's corpus."""

from typing import Annotated, Literal

import typer

from connector.commands.options import DEFAULT_WORKSPACE, AsJson, WorkspaceFolder
from connector.commands.versions import Corrected, Original, open_versions
from connector.result_folders import impact_cache
from connector.terminal.console import print_json, progress_bar, say
from connector.terminal.tables import Style, StyleOption, print_table, print_tables
from spanmend.corpus.options import ReadOptions


def impact(
    original: Original = None,
    corrected: Corrected = None,
    trainer: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="tagger (our own, the default), spacy, stanza, flair or all. Repeatable."),
    ] = None,
    preset: Annotated[
        Literal["quick", "paper"],
        typer.Option(help="quick trains small models offline; paper downloads English weights and wants a GPU."),
    ] = "quick",
    seeds: Annotated[int, typer.Option(min=1, max=100, metavar="N", help="How often each model is trained.")] = 3,
    epochs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="How long spaCy, Stanza and Flair train, if not as preset.")
    ] = None,
    by: Annotated[Literal["genre", "file"] | None, typer.Option(help="Break the results down by this.")] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="How many runs at once. By default, one for each core.")
    ] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Train on this Dask cluster.")] = None,
    style: StyleOption = Style.TABLE,
    as_json: AsJson = False,
    workspace: WorkspaceFolder = DEFAULT_WORKSPACE,
    *,
    reading: ReadOptions,
) -> None:
    """Train models on the original and on the corrected data, and compare their F1. An interrupted study resumes."""
    from spanmend.measure.impact import ImpactOptions, measure_impact
    from spanmend.measure.studies.tables import caveats, impact_tables
    from spanmend.measure.trainers import TRAINERS

    names = [name.strip().lower() for given in trainer or ["tagger"] for name in given.split(",")]
    options = ImpactOptions(list(TRAINERS) if "all" in names else names, preset, seeds, epochs, by, jobs, scheduler)
    with progress_bar() as progress, open_versions(original, corrected, workspace, reading, progress) as versions:
        study = measure_impact(
            versions.original, versions.corrected, options, cache=impact_cache(workspace), progress=progress
        )
    if as_json or style == Style.JSON:
        print_json({**study.model_dump(), "caveats": caveats(study)})
    elif style == Style.CSV:
        print_table(study.frame(), style)
        for caveat in caveats(study):
            say(caveat)
    else:
        print_tables(impact_tables(study), style)
