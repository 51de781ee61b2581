"""`spanmend patch make` and `spanmend patch apply`."""

from pathlib import Path
from typing import Annotated

import typer

from connector.commands.options import ReadingWithoutRoles
from connector.terminal.console import counted, progress_bar, say
from spanmend.overwriting import refuse_to_overwrite


def make(
    original: Annotated[Path, typer.Argument(help="The corpus as it was: a file or a folder.")],
    corrected: Annotated[Path, typer.Argument(help="The same text with corrected labels.")],
    output: Annotated[Path, typer.Option("--output", metavar="PATCH", help="Where to write the patch.")],
    *,
    reading: ReadingWithoutRoles,
) -> None:
    """Write the differences in labels as a patch that holds no token."""
    from spanmend.corpus.patch import make_patch
    from spanmend.corpus.reading import read_corpus
    from spanmend.corpus.writing import files_read
    from spanmend.files import write_atomically

    with progress_bar() as progress:
        before = read_corpus([original], reading, exclude=[corrected], progress=progress)
        after = read_corpus([corrected], reading, progress=progress)
        refuse_to_overwrite(files_read(before, after), [output], "Give --output another path.")
        progress("Comparing", 0)
        patch = make_patch(before, after)
    write_atomically(output, patch.to_bytes())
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
