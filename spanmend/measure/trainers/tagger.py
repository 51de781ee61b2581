"""spanmend's own tagger: seconds to train, and no extra to install."""

from pathlib import Path

from spanmend.measure.trainers.interface import Job, Predictions, Preset, Trainer


def train_and_predict(job: Job, folder: Path) -> Predictions:
    from spanmend.rank.tagger.model import Tagger

    return {"tagger": Tagger.train(job.train, seed=job.seed).predict(job.test)}


_PRESET = Preset("spanmend's own CRF, on spelling and context", ())
TRAINER = Trainer(train_and_predict, {"quick": _PRESET, "paper": _PRESET})
