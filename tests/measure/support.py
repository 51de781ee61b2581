import random

from spanmend.corpus.reading import read_corpus
from tests.support import write_conll

PEOPLE = ["Ada Lovelace", "Grace Hopper", "Alan Turing", "Mary Somerville"]
PLACES = ["Peru", "Oslo", "New Zealand", "Ghana"]


def corpus(path, *lines):
    return read_corpus([write_conll(path, *lines)])


def stories(count, *, flawed, seed=0):
    """Documents of five sentences. The flawed version leaves most places unmarked."""
    choices, lines = random.Random(seed), []
    for number in range(count):
        person, place, year = choices.choice(PEOPLE), choices.choice(PLACES), choices.randrange(1900, 2000)
        missed = choices.random() < 0.8 and flawed
        lines += [""] * (number % 5 == 0)
        lines.append(f"[{person}]PERSON went to {place if missed else f'[{place}]GPE'} in [{year}]DATE .")
    return lines


def write_versions(folder, count=200):
    return [write_conll(folder / f"{name}.conll", *stories(count, flawed=name == "old")) for name in ("old", "new")]


def read_both(paths):
    return [read_corpus([path]) for path in paths]
