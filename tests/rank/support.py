"""A made-up corpus that is regular enough for a tagger to learn, and ways to spoil and review it."""

from random import Random

from spanmend.corpus.reading import read_corpus
from spanmend.rank.candidate import Outcome
from spanmend.rank.queue import ReviewQueue
from tests.support import bracketed, sentence, write_conll

NAMES = {
    "PER": ["Anna Karenina", "Oliver Twist", "Emma Bovary", "Ishmael", "Jane Eyre", "Sancho Panza", "Dorian Gray"],
    "LOC": ["Lisbon", "Nairobi", "New Zealand", "Peru", "Oslo", "Hanoi", "Buenos Aires", "Quebec"],
    "ORG": ["Acme Corp", "Globex", "Initech", "Umbrella Group", "Hooli", "Stark Industries"],
}
FRAMES = [
    "{PER} flew to {LOC} after {n} days .",
    "shares of {ORG} rose {n} points in {LOC} .",
    "a lawyer for {ORG} met {PER} {n} times .",
    "it rained for {n} hours in {LOC} .",
    "{PER} said that {ORG} would hire {n} people .",
    "the crowd waited for {n} minutes and went home .",
]


def clean_lines(count=300, seed=0):
    random = Random(seed)
    return [
        random.choice(FRAMES).format(n=n, **{kind: f"[{random.choice(names)}]{kind}" for kind, names in NAMES.items()})
        for n in range(count)
    ]


def corpus_of(folder, lines, name="train.conll"):
    return read_corpus([write_conll(folder / name, *lines)])


def queue_of(folder, lines, *options, **more):
    return ReviewQueue.scan(corpus_of(folder, lines), *options, **more)


def corrected(line, **more):
    return Outcome(sentence(line).spans, **more)


def suggestion(queue, number):
    suggested = queue.candidate(number).suggested
    return None if suggested is None else bracketed(queue.corpus.sentences[number].tokens, suggested)


def order(queue, limit=None, **more):
    return [candidate.sentence for candidate in queue.best(limit, **more)]
