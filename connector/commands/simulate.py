"""`spanmend simulate`: replay a review against a corrected copy, to measure the queue."""

import json
from pathlib import Path
from typing import Annotated

import typer

from connector.commands.options import DEFAULT_WORKSPACE, AsJson, Files, WorkspaceFolder
from connector.settings import SETTINGS_FILE
from connector.terminal.console import print_json, progress_bar
from spanmend.corpus.options import ReadOptions
from spanmend.detect.options import DetectOptions
from spanmend.overwriting import refuse_to_overwrite
from spanmend.rank.options import RankOptions


def simulate(
    files: Files,
    truth: Annotated[
        list[Path], typer.Option(metavar="FILE", help="The corrected copy that the reviewer answers from.")
    ],
    log: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the order of review as JSON lines.")] = None,
    noise: Annotated[float, typer.Option(metavar="SHARE", help="How often the reviewer is wrong, from 0 to 1.")] = 0,
    batch: Annotated[int, typer.Option(metavar="N", help="Sentences shown before the queue learns.")] = 25,
    seed: Annotated[int, typer.Option(metavar="N", help="Decides where the reviewer is wrong.")] = 0,
    as_json: AsJson = False,
    workspace: WorkspaceFolder = DEFAULT_WORKSPACE,
    *,
    reading: ReadOptions,
    detecting: DetectOptions,
    ranking: RankOptions,
) -> None:
    """Measure the queue with a simulated reviewer who answers from a corrected copy."""
    from connector.consulting import consult
    from connector.result_folders import opinion_cache
    from spanmend.corpus.reading import read_corpus
    from spanmend.corpus.writing import files_read
    from spanmend.files import write_atomically
    from spanmend.rank.listing import option_records, suggested_tags
    from spanmend.rank.queue import ReviewQueue
    from spanmend.rank.scanning import Scan
    from spanmend.rank.simulation import SimulatedReviewer, measure, measure_options, read_truth, replay

    with progress_bar() as progress:
        corpus = read_corpus(
            files, reading, exclude=[*truth, *ranking.reference, *ranking.predictions], progress=progress
        )
        corrected = read_corpus(truth, reading.without_splits)
        if log:
            inputs = [*files_read(corpus, corrected), *_evidence_files(detecting, ranking)]
            refuse_to_overwrite(inputs, [log], "Give --log another name.")
        reviewer = SimulatedReviewer(corpus, read_truth(corpus, corrected), noise, seed)
        scanned = Scan(corpus, detecting, ranking, reading, opinion_cache(workspace, ranking), progress)
        consult(queue := ReviewQueue(scanned, progress=progress), progress)
        shown = []
        for candidate in replay(queue, reviewer, batch):
            shown.append(candidate)
            progress("Reviewing", len(shown) / len(corpus.sentences))
    if log:
        steps = (
            {"sentence": step.sentence, "suggested": suggested_tags(corpus, step), "options": option_records(step)}
            for step in shown
        )
        write_atomically(log, "".join(json.dumps(step) + "\n" for step in steps).encode())
    figures = measure(shown, reviewer)._asdict() | measure_options(shown, reviewer)._asdict()
    if as_json:
        print_json(figures)
    else:
        print("\n".join(f"{name.replace('_', ' '):18}{value:>8,}" for name, value in figures.items()))


def _evidence_files(detecting: DetectOptions, ranking: RankOptions) -> list[Path]:
    """The files besides the two corpora that a scan reads."""
    from spanmend.corpus.reading import find_files

    references = [source.path for source in find_files(ranking.reference)] if ranking.reference else []
    brat_texts = [path.with_suffix(".txt") for path in references if path.suffix == ".ann"]
    models = [*ranking.predictions, *(Path(name) for name in (ranking.encoder, *ranking.model) if name)]
    model_files = [file for path in models for file in (path, *path.rglob("*"))]
    return [
        *references,
        *brat_texts,
        *model_files,
        SETTINGS_FILE,
        *filter(None, [detecting.rules_file, ranking.guidelines]),
    ]
