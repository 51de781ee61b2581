"""The tagger's inner loops: a linear-chain conditional random field over hashed features.

It departs from the textbook in these ways, each for speed:

- **No learned transitions.** The only rule is that a mention keeps its type, so forward-backward takes time in
  proportion to the number of types, and not to its square.
- **All folds at once.** A row of weights holds every fold's labels side by side, so one pass trains them all.
- **Hashed features.** Features that hash to one row share their weights.
- **Easy tokens are skipped.** An unlabelled token that was already predicted well is left out of most epochs, and the
  chain is cut there. That is nearly exact, since no mention can run through such a token. The same goes for any
  token where each has a tag of its own.
- **exp is approximated**, within about 1% for scores up to 10, and **log** is looked up, within one step of `surprise`.
"""

from typing import NamedTuple

import numpy as np

from spanmend.corpus.table.arrays import GOLDEN_RATIO, Floats, Integers, Keys, Mask, Matrix, Positions
from spanmend.rank.compiling import compiled
from spanmend.rank.settings import TaggerSettings
from spanmend.rank.tagger.surprise import GREATEST, STEPS, TINY, Surprises

_ZERO, _ONE = np.float32(0), np.float32(1)
_GREATEST_SCORE, _GREATEST_ODDS, _LEAST_GRADIENT = np.float32(20), np.float32(1e15), np.float32(1e-6)
_SQUARINGS = 7
_DICE_SIDES = 1 << 16


class Tokens(NamedTuple):
    """The parts of a TokenTable that compiled code can take, and the notes on each token."""

    words: Integers
    starts: Positions
    traits: Keys
    notes: Integers
    has_tags: bool


class Learning(NamedTuple):
    """What training changes."""

    weights: Matrix
    squares: Matrix
    """AdaGrad's sum of squared gradients, for each weight."""
    is_easy: Mask


@compiled
def _hash_features(
    text: Tokens, first: int, last: int, place: int, templates: Integers, mask: int, rows: Integers
) -> None:
    """Fill `rows` with each template's row of weights for one token, in the sentence from `first` to `last`."""
    words, _, traits, notes, _ = text
    for template in range(len(templates)):
        key = np.uint64(template + 1)
        for part in range(0, 6, 2):
            there, trait = place + templates[template, part], templates[template, part + 1]
            if trait == 0:
                break
            word = words[there] if first <= there < last else 0
            value = traits[word, trait] if trait > 0 else np.uint32(notes[place, trait])
            key = (((key << np.uint64(7)) ^ (key >> np.uint64(31))) + value) * np.uint64(GOLDEN_RATIO)
        rows[template] = np.int64(key >> np.uint64(36)) & mask


@compiled
def _exponentiate(scores: Floats, scale: float) -> None:
    """exp(x) is exp(x / 128), by its series, squared seven times. The compiler can vectorise that."""
    factor = np.float32(scale)
    for column in range(len(scores)):
        small = min(max(scores[column] * factor, -_GREATEST_SCORE), _GREATEST_SCORE) * np.float32(1 / 2**_SQUARINGS)
        value = _ONE + small + np.float32(0.5) * small * small
        for _ in range(_SQUARINGS):
            value *= value
        scores[column] = value


@compiled
def _forward_backward(odds: Matrix, length: int, offset: int, types: int, forward: Matrix, backward: Floats) -> None:
    """Turn the odds of the labels from column `offset` on into their marginal probabilities. The last two are scratch.

    Going backward, `backward[t]` is how much likelier the rest is after a token of type t than after one outside.
    """
    base, one, count = np.uint64(offset), np.uint64(1), np.uint64(types)  # unsigned indices need no wrapping
    for token in range(length):
        total = odds[token, base]
        for kind in range(one, count + one):
            opened = forward[token - 1, kind] + forward[token - 1, kind + count] if token else _ZERO
            forward[token, kind] = odds[token, base + kind]
            forward[token, kind + count] = odds[token, base + kind + count] * opened
            total += forward[token, kind] + forward[token, kind + count]
        forward[token, 0] = odds[token, base]
        total = _ONE / total
        for label in range(count + count + one):
            forward[token, label] = forward[token, label] * total + TINY
    backward[:] = 1
    for token in range(length - 1, -1, -1):
        fresh = odds[token, base] * backward[0]
        total = forward[token, 0] * backward[0]
        for kind in range(one, count + one):
            fresh += odds[token, base + kind] * backward[kind]
            total += (forward[token, kind] + forward[token, kind + count]) * backward[kind]
        fresh, total = _ONE / fresh, _ONE / total
        odds[token, base] = forward[token, 0] * total
        for kind in range(one, count + one):
            share = backward[kind] * total
            backward[kind] = min(_ONE + odds[token, base + kind + count] * backward[kind] * fresh, _GREATEST_ODDS)
            odds[token, base + kind] = forward[token, kind] * share
            odds[token, base + kind + count] = forward[token, kind + count] * share


@compiled
def train_epoch(
    text: Tokens,
    labels: Integers,
    templates: Integers,
    order: Integers,
    templates_seen: Integers,
    folds: Integers,
    types: int,
    learning: Learning,
    settings: TaggerSettings,
    seed: int,
) -> None:
    """One pass of AdaGrad with dropout over the sentences in `order`. Each teaches every fold but its own.

    Scores are gathered for a run of tokens, up to the next skipped one or the sentence's end. Then they become
    probabilities, and, less the true label, the gradient.
    """
    starts, weights, easy = text.starts, learning.weights, learning.is_easy
    width, size, longest = weights.shape[1], 2 * types + 1, np.max(starts[1:] - starts[:-1])
    rows = np.empty((longest, len(templates)), np.int64)
    odds = np.empty((longest, width), np.float32)
    forward, backward = np.empty((longest, size), np.float32), np.empty(types + 1, np.float32)
    state = np.uint64(seed + 1)
    rate, initial_squares = np.float32(settings.learning_rate), np.float32(settings.initial_squares)
    for sentence in order:
        first, last, length, seen = starts[sentence], starts[sentence + 1], 0, templates_seen[sentence]
        state = _next_random(state)
        rechecked = (state >> np.uint64(48)) < settings.rechecked_share * _DICE_SIDES
        for place in range(first, last + 1):
            if place < last and (rechecked or not easy[place]):
                _hash_features(text, first, last, place, templates[:seen], len(weights) - 1, rows[length])
                odds[length] = 0
                for template in range(seen):
                    state = _next_random(state)
                    if (state >> np.uint64(48)) < settings.dropout * _DICE_SIDES:
                        rows[length, template] = -1
                        continue
                    row = rows[length, template]
                    for column in range(width):
                        odds[length, column] += weights[row, column]
                _exponentiate(odds[length], 1 / (1 - settings.dropout))
                length += 1
            elif length:
                for fold in range(width // size):
                    if fold == folds[sentence]:
                        odds[:length, fold * size : (fold + 1) * size] = 0
                    else:
                        _forward_backward(odds, length, fold * size, types, forward, backward)
                for token in range(length):
                    label, error = labels[place - length + token], _ZERO
                    for fold in range(width // size):
                        if fold != folds[sentence]:
                            odds[token, fold * size + label] -= _ONE
                            error = max(error, -odds[token, fold * size + label])
                    easy[place - length + token] = (label == 0 or text.has_tags) and error < settings.easy_error
                    if error > settings.least_error:
                        _step(weights, learning.squares, rows[token, :seen], odds[token], rate, initial_squares)
                length = 0


@compiled
def _next_random(state: np.uint64) -> np.uint64:
    """Knuth's linear congruential generator, whose upper bits are the dice."""
    return state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)


@compiled
def _step(
    weights: Matrix, squares: Matrix, rows: Integers, gradient: Floats, rate: np.float32, initial_squares: np.float32
) -> None:
    for column in range(len(gradient)):  # denormal numbers are slow
        gradient[column] = gradient[column] if abs(gradient[column]) > _LEAST_GRADIENT else _ZERO
    for row in rows:
        if row >= 0:
            for column in range(len(gradient)):
                square = squares[row, column] + gradient[column] * gradient[column]
                squares[row, column] = square
                weights[row, column] -= rate * gradient[column] / np.sqrt(square + initial_squares)


@compiled
def surprises(
    text: Tokens,
    templates: Integers,
    templates_seen: Integers,
    folds: Integers,
    types: int,
    weights: Matrix,
    caution: float,
) -> Surprises:
    """For each view, how unlikely each label is at each token, by the sentence's own fold."""
    starts = text.starts
    size, longest = 2 * types + 1, np.max(starts[1:] - starts[:-1])
    result = np.empty((len(templates_seen), starts[len(folds)], size), np.uint8)
    rows, scores = np.empty(len(templates), np.int64), np.empty(size, np.float32)
    odds, forward = np.empty((len(templates_seen), longest, size), np.float32), np.empty((longest, size), np.float32)
    backward = np.empty(types + 1, np.float32)
    # A float's upper bits are nearly its logarithm: a table over them replaces the call.
    floats = ((np.arange(1 << 14, dtype=np.int32) << 16) + (1 << 15)).astype(np.int32).view(np.float32)
    logarithms = np.minimum(np.maximum(0.5 - STEPS * np.log(floats + TINY), 0), GREATEST).astype(np.uint8)
    bits, flat = odds.view(np.uint32), odds.reshape(len(templates_seen), -1)
    for sentence in range(len(folds)):
        first, last, offset = starts[sentence], starts[sentence + 1], np.uint64(folds[sentence] * size)
        for token in range(last - first):
            _hash_features(text, first, last, first + token, templates, len(weights) - 1, rows)
            scores[:] = 0
            for view in range(len(templates_seen)):
                for template in range(templates_seen[view - 1] if view else 0, templates_seen[view]):
                    row = rows[template]
                    for label in range(size):
                        scores[label] += weights[row, offset + np.uint64(label)]
                for label in range(size):
                    odds[view, token, label] = scores[label]
        for view in range(len(templates_seen)):
            _exponentiate(flat[view, : (last - first) * size], caution)
            _forward_backward(odds[view], last - first, 0, types, forward, backward)
            for token in range(last - first):
                for label in range(size):
                    result[view, first + token, label] = logarithms[(bits[view, token, label] >> 16) & 16383]
    return result


@compiled
def best_labels(surprise: Surprises, starts: Positions, types: int) -> Integers:
    """The well-formed labelling of each sentence with the least total surprise."""
    labels = np.zeros(len(surprise), np.int16)
    for sentence in range(len(starts) - 1):
        first, length = starts[sentence], starts[sentence + 1] - starts[sentence]
        came_from = np.zeros((length, 2 * types + 1), np.int16)
        cost = np.full(2 * types + 1, 1 << 30, np.int64)
        cost[0] = 0
        for token in range(length):
            best = np.argmin(cost)
            least = cost[best]
            for label in range(2 * types, types, -1):
                came_from[token, label] = label if cost[label] < cost[label - types] else label - types
                cost[label] = cost[came_from[token, label]] + surprise[first + token, label]
            for label in range(types + 1):
                came_from[token, label] = best
                cost[label] = least + surprise[first + token, label]
        last = np.argmin(cost)
        for token in range(length - 1, -1, -1):
            labels[first + token] = last
            last = came_from[token, last]
    return labels
