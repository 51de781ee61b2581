"""Each sentence of a corpus, tagged by a model that never saw it."""

import numpy as np

from spanmend.corpus.table.tokens import TokenTable
from spanmend.progress import Progress, silent
from spanmend.rank.settings import TAGGING
from spanmend.rank.tagger import crf
from spanmend.rank.tagger.surprise import PROBABILITY, Surprises, to_surprise
from spanmend.rank.tagger.templates import View, notes_on, templates_for
from spanmend.rank.tagger.training import text_of, train

_TRAINING_VIEWS = (View.CONTEXT, *[View.SPELLING] * 2, *[View.INFORMED] * 2)


def out_of_fold(table: TokenTable, reviewed: int, progress: Progress = silent) -> Surprises:
    """For each View, each label's surprise at each token of the first `reviewed` sentences."""
    rounds = int(np.clip(TAGGING.small_corpus_cells // (table.size * table.label_count), 1, TAGGING.most_rounds))
    fold_count = TAGGING.small_corpus_folds if rounds > 1 else TAGGING.folds
    epochs = int(np.clip(TAGGING.tokens_to_read // table.size, TAGGING.fewest_epochs, TAGGING.most_epochs))
    notes = notes_on(table)

    def tag(seed: int) -> Surprises:
        def report(step: str, share: float) -> None:
            progress(step, (seed + share) / rounds)

        folds = table.folds(reviewed, fold_count, seed)
        weights = train(
            table,
            notes,
            folds=folds,
            fold_count=fold_count,
            views=_TRAINING_VIEWS,
            epochs=epochs,
            seed=seed,
            progress=report,
        )
        text, types, templates = text_of(table, notes), len(table.types), templates_for(table)
        return crf.surprises(
            text,
            *templates,
            folds[:reviewed],
            types,
            weights,
            TAGGING.caution,
        )

    if rounds == 1:
        return tag(0)
    return to_surprise(np.mean([PROBABILITY[tag(seed)] for seed in range(rounds)], axis=0))
