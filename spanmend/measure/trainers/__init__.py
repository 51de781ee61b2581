"""The models that an impact study trains: one library in each module, imported only when it trains."""

from spanmend.measure.trainers import flair, spacy, stanza, tagger
from spanmend.measure.trainers.interface import Trainer

TRAINERS: dict[str, Trainer] = {
    "tagger": tagger.TRAINER,
    "spacy": spacy.TRAINER,
    "stanza": stanza.TRAINER,
    "flair": flair.TRAINER,
}
