"""Training in another process, since in a thread it would hold up every request."""

import os
import pickle
import subprocess
import sys
from contextlib import redirect_stdout
from tempfile import TemporaryFile
from typing import Any

from connector.backend.training import Trained, TrainingJob, train
from spanmend.detect.rules.catalogue import RULES
from spanmend.detect.rules.rule import Rule
from spanmend.errors import SpanmendError

_NICENESS = 10
# The same modules as here, and none that happen to lie in the working folder.
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as worker; worker.main()"


def train_apart(job: TrainingJob, unless_version: str) -> Trained | None:
    """As `train`. An interruption of the wait ends the other process too."""
    request = pickle.dumps((job, unless_version))
    with TemporaryFile() as answer:  # a file, unlike a pipe, is read into the weights while other threads run
        command = [sys.executable, "-c", _PROGRAM, *sys.path]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=answer, stderr=subprocess.PIPE) as process:
            try:
                complaints = process.communicate(request)[1].decode(errors="replace").strip()
            finally:
                process.kill()
                process.wait()
        if process.returncode < 0:
            raise SpanmendError(f"Training was ended by signal {-process.returncode}, perhaps for lack of memory.")
        if process.returncode:
            last_line = complaints.rpartition("\n")[2]
            raise SpanmendError(f"Training failed: {last_line}")
        answer.seek(0)
        outcome: Trained | str | None = pickle.load(answer)
    if isinstance(outcome, str):
        raise SpanmendError(outcome)
    return outcome


def main() -> None:
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    job, unless_version = pickle.load(sys.stdin.buffer)
    outcome: Trained | str | None
    try:
        with redirect_stdout(sys.stderr):
            outcome = train(job, unless_version=unless_version)
    except SpanmendError as error:
        outcome = str(error)
    _RulePickler(sys.stdout.buffer, pickle.HIGHEST_PROTOCOL).dump(outcome)


class _RulePickler(pickle.Pickler):
    """A built-in rule takes its function's name, so pickle cannot find that function. It goes by its own name."""

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, Rule) and RULES.get(value.name) is value:
            return _built_in_rule, (value.name,)
        return NotImplemented


def _built_in_rule(name: str) -> Rule:
    return RULES[name]
