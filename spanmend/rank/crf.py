"""The tagger's inner loops: a linear-chain model whose only transition rule is that a mention keeps its type.

One row of weights holds every fold's labels side by side, so a single pass over the corpus trains all the folds.
"""

import numpy as np

from spanmend.rank.arrays import Array, compiled

SURPRISE_STEPS = 20
"""Probabilities are stored in one byte, as their negative logarithm times this."""
PROBABILITY = np.exp(-np.arange(256) / SURPRISE_STEPS).astype(np.float32)
"""The probability that each byte of surprise stands for."""
Text = tuple[Array, Array, Array, Array]
"""Each token's word, each sentence's start, each word's traits, and each token's notes."""

_RATE = 0.11
_DROPOUT = 0.2
_RECHECKING = 0.25
_CAUTION = 0.75  # a tagger is overconfident on text that it has not seen
_ZERO, _ONE, _TINY = np.float32(0), np.float32(1), np.float32(1e-12)


def to_surprise(probabilities: Array) -> Array:
    surprise: Array = np.clip(0.5 - SURPRISE_STEPS * np.log(probabilities + _TINY), 0, 255).astype(np.uint8)
    return surprise


@compiled
def _hash_features(text: Text, first: int, last: int, place: int, templates: Array, mask: int, rows: Array) -> None:
    """A template is three pairs of an offset and a trait. A negative trait is a column of the notes."""
    words, _, traits, notes = text
    for template in range(len(templates)):
        key = np.uint64(template + 1)
        for part in range(0, 6, 2):
            there, trait = place + templates[template, part], templates[template, part + 1]
            if trait == 0:
                break
            word = words[there] if first <= there < last else 0
            value = traits[word, trait] if trait > 0 else np.uint32(notes[place, trait])
            key = (((key << np.uint64(7)) ^ (key >> np.uint64(31))) + value) * np.uint64(0x9E3779B97F4A7C15)
        rows[template] = np.int64(key >> np.uint64(36)) & mask


@compiled
def _exponentiate(scores: Array, scale: float) -> None:
    """By repeated squaring, which the compiler can vectorise."""
    factor = np.float32(scale)
    for column in range(len(scores)):
        small = min(max(scores[column] * factor, np.float32(-20)), np.float32(20)) * np.float32(1 / 128)
        value = _ONE + small + np.float32(0.5) * small * small
        for _ in range(7):
            value *= value
        scores[column] = value


@compiled
def _forward_backward(odds: Array, length: int, offset: int, types: int, forward: Array, backward: Array) -> None:
    """Turn the odds of the labels from column `offset` on into their marginal probabilities."""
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
            forward[token, label] = forward[token, label] * total + _TINY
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
            backward[kind] = min(_ONE + odds[token, base + kind + count] * backward[kind] * fresh, np.float32(1e15))
            odds[token, base + kind] = forward[token, kind] * share
            odds[token, base + kind + count] = forward[token, kind + count] * share


@compiled
def train_epoch(
    text: Text,
    labels: Array,
    templates: Array,
    order: Array,
    sights: Array,
    folds: Array,
    types: int,
    weights: Array,
    squares: Array,
    easy: Array,
    seed: int,
) -> None:
    """One pass of AdaGrad with dropout, in which a sentence teaches every fold but its own.

    Each sentence is read with as many of the templates as `sights` says, so that the same weights can tag with fewer.
    Tokens found to be `easy`, far from any mention, are mostly skipped from then on.
    """
    starts = text[1]
    width, size, longest = weights.shape[1], 2 * types + 1, np.max(starts[1:] - starts[:-1])
    rows = np.empty((longest, len(templates)), np.int64)
    odds = np.empty((longest, width), np.float32)
    forward, backward = np.empty((longest, size), np.float32), np.empty(types + 1, np.float32)
    state = np.uint64(seed + 1)
    for sentence in order:
        first, last, length, sight = starts[sentence], starts[sentence + 1], 0, sights[sentence]
        state = _next_random(state)
        rechecked = (state >> np.uint64(48)) < _RECHECKING * 65536
        for place in range(first, last + 1):
            if place < last and (rechecked or not easy[place]):
                _hash_features(text, first, last, place, templates[:sight], len(weights) - 1, rows[length])
                odds[length] = 0
                for template in range(sight):
                    state = _next_random(state)
                    if (state >> np.uint64(48)) < _DROPOUT * 65536:
                        rows[length, template] = -1
                        continue
                    row = rows[length, template]
                    for column in range(width):
                        odds[length, column] += weights[row, column]
                _exponentiate(odds[length], 1 / (1 - _DROPOUT))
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
                    easy[place - length + token] = label == 0 and error < 0.002
                    if error > 0.01:
                        _step(weights, squares, rows[token, :sight], odds[token])
                length = 0


@compiled
def _next_random(state: np.uint64) -> np.uint64:
    return state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)


@compiled
def _step(weights: Array, squares: Array, rows: Array, gradient: Array) -> None:
    for column in range(len(gradient)):
        gradient[column] = gradient[column] if abs(gradient[column]) > np.float32(1e-6) else _ZERO
    for row in rows:
        if row >= 0:
            for column in range(len(gradient)):
                square = squares[row, column] + gradient[column] * gradient[column]
                squares[row, column] = square
                weights[row, column] -= np.float32(_RATE) * gradient[column] / np.sqrt(square + np.float32(0.5))


@compiled
def surprises(text: Text, templates: Array, sights: Array, folds: Array, types: int, weights: Array) -> Array:
    """For each of the growing `sights`, how unlikely each label is at each token, by the sentence's own fold."""
    starts = text[1]
    size, longest = 2 * types + 1, np.max(starts[1:] - starts[:-1])
    result = np.empty((len(sights), starts[len(folds)], size), np.uint8)
    rows, scores = np.empty(len(templates), np.int64), np.empty(size, np.float32)
    odds, forward = np.empty((len(sights), longest, size), np.float32), np.empty((longest, size), np.float32)
    backward = np.empty(types + 1, np.float32)
    # A float's upper bits are nearly its logarithm: a table over them replaces the call.
    floats = ((np.arange(1 << 14, dtype=np.int32) << 16) + (1 << 15)).astype(np.int32).view(np.float32)
    logarithms = np.minimum(np.maximum(0.5 - SURPRISE_STEPS * np.log(floats + _TINY), 0), 255).astype(np.uint8)
    bits, flat = odds.view(np.uint32), odds.reshape(len(sights), -1)
    for sentence in range(len(folds)):
        first, last, offset = starts[sentence], starts[sentence + 1], np.uint64(folds[sentence] * size)
        for token in range(last - first):
            _hash_features(text, first, last, first + token, templates, len(weights) - 1, rows)
            scores[:] = 0
            for view in range(len(sights)):
                for template in range(sights[view - 1] if view else 0, sights[view]):
                    row = rows[template]
                    for label in range(size):
                        scores[label] += weights[row, offset + np.uint64(label)]
                for label in range(size):
                    odds[view, token, label] = scores[label]
        for view in range(len(sights)):
            _exponentiate(flat[view, : (last - first) * size], _CAUTION)
            _forward_backward(odds[view], last - first, 0, types, forward, backward)
            for token in range(last - first):
                for label in range(size):
                    result[view, first + token, label] = logarithms[(bits[view, token, label] >> 16) & 16383]
    return result


@compiled
def best_labels(surprise: Array, starts: Array, types: int) -> Array:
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
