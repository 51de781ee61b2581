"""Options that several commands share, each declared once.

A command takes a whole bundle as one keyword parameter, such as `reading: ReadOptions`; `with_bundles` gives it a flag
for each of the bundle's fields, less those that an `Annotated` bundle names.
"""

import inspect
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from connector.rivals import settle_rivals
from connector.settings import SETTINGS_FILE
from connector.studio.options import ServerOptions
from spanmend.corpus.options import ReadOptions
from spanmend.detect.options import DetectOptions
from spanmend.detect.search.occurrences import Query
from spanmend.rank.options import RankOptions
from spanmend.review.options import ReviewOptions

DEFAULT_WORKSPACE = Path(".spanmend")
DEFAULT_OUTPUT = Path("corrected")

Files = Annotated[
    list[Path],
    typer.Argument(metavar="FILE...", help="Corpus files, folders of them, or a Label Studio project's address."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
WorkspaceFolder = Annotated[Path, typer.Option("--workspace", metavar="DIR", help="The review's own folder.")]
ReviewedFiles = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[FILE...]", help="Corpus files, folders, or a project's address; the workspace remembers them."
    ),
]
FilesOrReview = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[FILE...]", help="Corpus files, folders or a project. Without any, the review's corpus, as corrected."
    ),
]
OutputFolder = Annotated[Path, typer.Option("--output", metavar="DIR", help="Where the corrected copy goes.")]
Groups = Annotated[bool, typer.Option("--groups/--no-groups", help="Decide like fixes together, up to 30 a screen.")]
Lists = Annotated[bool, typer.Option("--lists", help="Also list surprising mentions out of context, as in the paper.")]
Audit = Annotated[
    float,
    typer.Option(
        "--audit", min=0, max=1, metavar="SHARE", help="The share of sentences drawn at random, for `status`."
    ),
]

ReadingWithoutRoles = Annotated[ReadOptions, "train", "dev", "test"]
ReadingAgainstTrain = Annotated[ReadOptions, "dev", "test"]

# For each field of a bundle: its type on the command line, the name of its value, and its help.
_FLAGS: dict[type, dict[str, tuple[Any, str | None, str]]] = {
    ReadOptions: {
        "encoding": (str | None, "NAME", "The files' encoding, if not the one detected."),
        "scheme": (str | None, "NAME", "The tag scheme: IOB1, BIO, BIOES, BILOU, BMES or IO."),
        "column": (
            str | None,
            "NAME",
            "The tag column, field or control, by name or number; UPOS for parts of speech; all for nested columns.",
        ),
        "labels": (str | None, "LIST", "Names for integer tags, as O,B-PER,I-PER or a file that lists them."),
        "train": (list[Path], "PATH", "A file or folder of training data."),
        "dev": (list[Path], "PATH", "A file or folder of development data."),
        "test": (list[Path], "PATH", "A file or folder of test data."),
        "offsets": (str | None, "NAME", "How offsets count, if the file does not show it: code-points, utf-16, bytes."),
        "whole_records": (bool, None, "Cut no text into sentences: a record, or a line in brat, is one."),
        "with_unannotated": (bool, None, "Also read what nobody annotated: as its prediction, or with no mentions."),
        "exclude": (list[str], "GLOB", "Leave out the files and folders that match. Repeatable."),
    },
    DetectOptions: {
        "detector": (list[str], "NAME", "Use only this detector; `rules` and `paper` name several. Repeatable."),
        "rare_type": (list[str], "TYPE", "Read every mention of this type. Repeatable."),
        "profile": (
            str | None,
            "NAME",
            "The guidelines that rules follow: ontonotes, conll, uner, english, general or none.",
        ),
        "strict": (bool, None, "HardEval: flag only labels never seen for a word."),
        "rules_file": (Path | None, "FILE", f"Your own rules, if not in {SETTINGS_FILE}."),
        "skip_rule": (list[str], "NAME[:TYPE]", "Switch off a rule or a detector, or a rule for one type. Repeatable."),
    },
    Query: {
        "phrase": (list[str], "WORDS", "These words, as they are written. Repeatable."),
        "regex": (str | None, "PATTERN", "Whole tokens that match this Python regular expression."),
        "type": (list[str], "TYPE", "Mentions of this type. Repeatable."),
        "ignore_case": (bool, None, "Match words whatever their case."),
    },
    RankOptions: {
        "reference": (list[Path], "PATH", "Labelled data that gives evidence and is not reviewed."),
        "predictions": (
            list[Path],
            "FILE",
            "Tags or probabilities for some or all sentences, as an opinion. Repeatable.",
        ),
        "encoder": (str | None, "NAME", "A Hugging Face model or folder whose frozen features add evidence."),
        "model": (list[str], "NAME", "A spaCy pipeline or a Hugging Face token classifier, as an opinion. Repeatable."),
        "map_type": (list[str], "THEIRS=OURS", "What a type of an opinion's stands for in the corpus. Repeatable."),
        "ask": (str | None, "URL", "Send sentences to this OpenAI-compatible server; its key is SPANMEND_ASK_KEY."),
        "ask_model": (str | None, "NAME", "The language model to ask, if that server has several."),
        "ask_limit": (int | None, "N", "How many sentences to ask about, in all.  [default: 100]"),
        "guidelines": (
            Path | None,
            "FILE",
            "Your annotation guidelines in Markdown, for reviewers and a language model.",
        ),
    },
    ReviewOptions: {
        "overlap": (int | None, "N", "How many reviewers answer a task.  [default: 1]"),
        "overlap_share": (float | None, "SHARE", "The share of tasks that --overlap covers, 0 to 1.  [default: 1]"),
        "policy": (str | None, "NAME", "When a change applies: unanimous or majority.  [default: unanimous]"),
        "extra_type": (list[str], "TYPE", "A type that reviewers may use though the corpus lacks it. Repeatable."),
    },
    ServerOptions: {
        "url": (str | None, "URL", "Your own Label Studio (or LABEL_STUDIO_URL); its token is LABEL_STUDIO_API_KEY."),
        "host": (str, "ADDRESS", "Share the embedded server on this address.  [default: 127.0.0.1]"),
        "port": (int | None, "N", "The embedded server's port, if not a free one."),
        "backend_url": (str | None, "URL", "Where your server reaches a running `spanmend backend`."),
    },
}


def with_bundles(command: Callable[..., None]) -> Callable[..., None]:
    """The command with each bundle parameter spread into flags, and with rival flags settled before it runs."""
    parameters = inspect.signature(command).parameters
    bundles = {}
    for name, parameter in parameters.items():
        bundle, *unused = get_args(parameter.annotation) or (parameter.annotation,)
        if bundle in _FLAGS:
            bundles[name] = bundle, [field for field in fields(bundle) if field.name not in unused]

    own = [parameter for name, parameter in parameters.items() if name not in bundles]
    flags = [_flag(bundle, field.name, field.default) for bundle, offered in bundles.values() for field in offered]
    defaults = {parameter.name: parameter.default for parameter in own + flags}

    @wraps(command)
    def spread(*, typer_context: typer.Context, **values: Any) -> None:
        values = settle_rivals(typer_context, values, defaults)
        if "rules_file" in values and values["rules_file"] is None and SETTINGS_FILE.exists():
            values["rules_file"] = SETTINGS_FILE
        for name, (bundle, offered) in bundles.items():
            given = {field.name: values.pop(field.name) for field in offered}
            given = {flag: value for flag, value in given.items() if value is not None}
            values[name] = bundle(**{flag: tuple(v) if isinstance(v, list) else v for flag, v in given.items()})
        command(**values)

    context = inspect.Parameter("typer_context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context)
    spread.__signature__ = inspect.Signature([*own, *flags, context])  # type: ignore[attr-defined]
    spread.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *flags, context)}
    return spread


def _flag(bundle: type, name: str, default: object) -> inspect.Parameter:
    kind, metavar, text = _FLAGS[bundle][name]
    option = typer.Option(f"--{name.replace('_', '-')}", metavar=metavar, help=text, show_default=False)
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None if default == () else default,
        annotation=Annotated[kind, option],
    )
