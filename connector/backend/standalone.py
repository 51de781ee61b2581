"""The ML backend as a program of its own, attached to a project while it runs."""

import os
import signal
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from connector.backend import link as backend_link
from connector.backend.retraining import Retraining
from connector.backend.training import Trained, TrainingJob, train
from connector.project.address import ProjectAddress
from connector.studio.access import reach_without_review
from connector.studio.client import Studio
from connector.studio.options import ServerOptions
from connector.studio.transport import is_local
from connector.terminal.console import counted, progress_bar, say
from ml_backend import USER
from ml_backend.fields import match_types, read_fields
from ml_backend.server import build_app, serving, use_knowledge
from ml_backend.suggestions import Knowledge, compile_tagger
from spanmend.corpus.options import ReadOptions
from spanmend.detect.options import DetectOptions
from spanmend.detect.rules import RuleSet
from spanmend.errors import SpanmendError


def run_backend(
    files: Sequence[Path],
    workspace: Path,
    address: tuple[str, int],
    project: int | None = None,
    url: str | None = None,
    backend_url: str | None = None,
    reading: ReadOptions = ReadOptions(),
    detecting: DetectOptions = DetectOptions(),
) -> None:
    """Serve at `address` until interrupted. With a project, attach to it first and detach at the end.

    Projects among the `files` are learned from as they change, and the first is the one to attach to by default.
    """
    job = TrainingJob(files, workspace, reading, detecting)
    if job.addresses:
        source = ProjectAddress.parse(job.addresses[0])
        project, url = (source.project, source.server) if project is None else (project, url or source.server)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    secret = backend_link.backend_secret(workspace)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        if project is not None:  # first, so that a wrong id or token is reported before minutes of training
            with progress_bar() as progress:
                studio = stack.enter_context(reach_without_review(workspace, ServerOptions(url))).ready(progress)
            if not backend_url and not is_local(studio.url):
                raise SpanmendError(f"Say where {studio.url} can reach this machine, with --host and --backend-url.")
            types = _project_types(studio, project)
        retraining = Retraining(job, say)
        knowledge = _load(job)
        app = build_app(knowledge, secret)
        host, port = address[0], stack.enter_context(serving(app, *address))
        host = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
        reached_at = backend_url or f"http://{host}:{port}"
        if project is None:
            given = os.environ.get(backend_link.SECRET_VARIABLE, "").strip()
            place = backend_link.SECRET_VARIABLE if given else workspace / "secrets" / "backend"
            say(f"Connect it with basic authentication: the name is {USER}, and the password is in {place}.")
        else:
            stack.callback(backend_link.unregister_backend, studio, project, reached_at)
            _attach(studio, project, reached_at, secret)
            if knowledge.tagger and (
                lacking := set(knowledge.tagger.types) - match_types(knowledge.tagger.types, types).keys()
            ):
                say(f"The project has no label for {', '.join(sorted(lacking))}: those mentions are left out.")
        print(f"The ML backend is at {reached_at}. Ctrl-C stops it.", flush=True)
        while True:
            trained = retraining.await_model(knowledge.version)
            use_knowledge(app, knowledge := trained.knowledge)
            _announce(trained)


def _load(job: TrainingJob) -> Knowledge:
    RuleSet.for_types((), job.detecting)  # a mistake in the options shows now, and not at the first request
    if not (job.files or job.reading.split_paths):
        say("With no corpus given, the backend offers rule-based fixes only, and nothing for raw text.")
        return Knowledge(options=job.detecting)
    with progress_bar() as progress:
        trained = train(job, progress)
        assert trained is not None
        if trained.knowledge.tagger is None:
            compile_tagger()  # for the one that comes later, while requests are waiting
    _announce(trained)
    return trained.knowledge


def _announce(trained: Trained) -> None:
    if trained.knowledge.tagger:
        say(f"Trained a tagger on {counted(trained.sentences, 'sentence')}.")
    else:
        say("No task is annotated yet. The backend will train a tagger once one is.")


def _project_types(studio: Studio, project: int) -> set[str]:
    config = studio.project(project).label_config
    return {kind for field in read_fields(config or "<View/>") for kind in field.controls}


def _attach(studio: Studio, project: int, url: str, secret: str) -> None:
    for other in studio.backends(project):
        if other.title != backend_link.TITLE:
            raise SpanmendError(
                f"Project {project} has the backend {other.title!r}, and Label Studio asks only one. "
                "Remove that one under Settings, Model."
            )
    backend_link.register_backend(studio, project, url, secret, live=True)
    say(f"Attached to {studio.public_url}/projects/{project}/data")
    if studio.project(project).model_version != backend_link.TITLE:
        say(
            'The project keeps its own choice of predictions. Use "Retrieve Predictions", '
            f"or select {backend_link.TITLE!r} under Settings, Annotation."
        )
