"""What `apply` tells the user about a project."""

from connector.terminal.console import counted, say
from spanmend.corpus.edits import Edit
from spanmend.corpus.text.display import bracketed, display, printable
from spanmend.review.originals.projects import ProjectChanges
from spanmend.review.session import Review

_MOST_LISTED = 50


def report_project(review: Review, changes: ProjectChanges, *, written: bool) -> None:
    if not written:
        _list_changes(review, changes)
    parts = [
        f"{counted(len(tasks), 'task')} {what}"
        for tasks, what in (
            (changes.updated, "updated"),
            (changes.created, "given a ground truth"),
            (changes.restored, "restored"),
        )
        if tasks
    ]
    if not parts:
        print(f"{changes.address}: nothing {'was written' if written else 'to write'}.")
    elif written:
        print(f"Written into {changes.address}: {', '.join(parts)}.")
    else:
        print(f"`spanmend apply --in-place` would write into {changes.address}: {', '.join(parts)}.")
    if changes.changed_meanwhile:
        say(
            f"Left as it is, since someone has just changed or deleted it: a sentence of task "
            f"{', '.join(map(str, changes.changed_meanwhile[:_MOST_LISTED]))}. The next `review` or `push` asks again."
        )


def _list_changes(review: Review, changes: ProjectChanges) -> None:
    corpus = review.original
    first = next(
        start for file, start in zip(corpus.files, corpus.starts, strict=False) if file.address == changes.address
    )
    for place in changes.places[:_MOST_LISTED]:
        sentence = corpus.sentences[first + place]
        parts = Edit.between(sentence.spans, review.resolution.spans(first + place)).parts()
        edits = (" -> ".join(bracketed(display(sentence), spans, part.extent) for spans in part) for part in parts)
        print(printable(f"Task {sentence.record}: {'; '.join(edits) or 'white space trimmed'}"))
    if len(changes.places) > _MOST_LISTED:
        print(f"... and {len(changes.places) - _MOST_LISTED:,} more sentences; `spanmend log` lists all.")
