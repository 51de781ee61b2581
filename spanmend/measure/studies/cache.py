"""Where finished runs and studies are kept. They hold positions and figures, never text."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from spanmend.files import write_atomically
from spanmend.measure.studies.study import Study
from spanmend.measure.trainers.interface import Predictions


class _Run(BaseModel):
    version: Literal[1] = 1
    predictions: Predictions


class Cache:
    """With no folder, nothing is kept. A record that cannot be read counts as absent, and is made again."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder

    def load_run(self, key: str) -> Predictions | None:
        run = self._load(f"run-{key}.json", _Run)
        return run.predictions if run else None

    def save_run(self, key: str, predictions: Predictions) -> None:
        self._save(f"run-{key}.json", _Run(predictions=predictions))

    def load_study(self, fingerprint: str) -> Study | None:
        return self._load(f"study-{fingerprint}.json", Study)

    def save_study(self, fingerprint: str, study: Study) -> None:
        self._save(f"study-{fingerprint}.json", study)

    def _load[Kept: BaseModel](self, name: str, record: type[Kept]) -> Kept | None:
        try:
            return record.model_validate(json.loads((self.folder / name).read_bytes())) if self.folder else None
        except FileNotFoundError, ValueError:
            return None

    def _save(self, name: str, record: BaseModel) -> None:
        if self.folder:
            write_atomically(self.folder / name, json.dumps(record.model_dump()).encode(), private=True)
            with suppress(FileExistsError), (self.folder / ".gitignore").open("x") as ignore:
                ignore.write("*\n")
