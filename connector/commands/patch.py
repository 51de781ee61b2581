"""`spanmend patch make` and `spanmend patch apply`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from connector.commands.options import DEFAULT_WORKSPACE, ReadingWithoutRoles, WorkspaceFolder
from connector.commands.versions import Corrected, Original, open_versions
from connector.terminal.console import counted, progress_bar, say
from spanmend.overwriting import refuse_to_overwrite


def make(
    original: Original = None,
    corrected: Corrected = None,
    *,
    output: Annotated[Path, typer.Option("--output", metavar="PATCH", help="Where to write the patch.")],
    workspace: WorkspaceFolder = DEFAULT_WORKSPACE,
    reading: ReadingWithoutRoles,
) -> None:
    """Write the review's corrections, or the differences between two versions' labels, as a patch with no token."""
    from spanmend.corpus.patch import make_patch
    from spanmend.corpus.writing import files_read
    from spanmend.files import write_atomically

    with progress_bar() as progress, open_versions(original, corrected, workspace, reading, progress) as versions:
        before, after, _ = versions
        inputs = [*files_read(before, after), *(workspace.rglob("*") if versions.review else ())]
        refuse_to_overwrite(inputs, [output], "Give --output another path.")
        progress("Comparing", 0)
        patch = make_patch(before, after)
    write_atomically(output, patch.to_bytes())
    if appended := sum(len(file.appended) for file in after.files):
        say(f"A patch holds no text, so it lacks the {counted(appended, 'sentence')} that the review has added.")
    print(f"{output}: changes to {len(patch.changes):,} of {counted(patch.sentences, 'sentence')}.")


def apply(
    file: Annotated[Path, typer.Argument(help="The corpus that the patch was made from, in any format.")],
    patch: Annotated[Path, typer.Argument(help="A file from `patch make`.")],
    output: Annotated[
        Path, typer.Option("--output", metavar="PATH", help="The file to write; for a folder, a folder.")
    ],
    other_labels: Annotated[
        bool, typer.Option("--other-labels", help="Allow other labels than the original's where nothing is changed.")
    ] = False,
    *,
    reading: ReadingWithoutRoles,
) -> None:
    """Write a corpus with a patch applied, or nothing if the patch does not fit."""
    from spanmend.corpus.patch import patched_spans, read_as_for, read_patch
    from spanmend.corpus.reading import read_corpus
    from spanmend.corpus.writing import protect_originals, write_files

    wanted = read_patch(patch)
    reading = replace(reading, column=reading.column or wanted.column)
    with progress_bar() as progress:
        corpus = read_corpus([file], reading, exclude=[patch, output], progress=progress)
        to_folder = file.is_dir() or output.is_dir() or len(corpus.files) > 1
        targets = [output / one.name if to_folder else output for one in corpus.files]
        protect_originals(corpus, targets, others=[patch])
        progress("Patching", 0)
        corpus = read_as_for(wanted, corpus)
        changes = patched_spans(corpus, wanted, other_labels=other_labels)
        write_files(corpus, changes, targets)
    if wanted.version == 1:
        say(
            f"{patch} is in format 1, which cannot prove that it is whole: lost lines would go unnoticed. "
            "Ask its author for the number of changed sentences, or for a new patch."
        )
    print(f"{output}: changed {len(changes):,} of {counted(wanted.sentences, 'sentence')}.")
