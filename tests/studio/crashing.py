"""Killing push, pull and apply at random moments. The tests do it a few times, `benchmarks/soak.py` a hundred."""

import subprocess
import time
from random import Random

from tests.studio.reviewing import RULES, read_back
from tests.support import write_conll

SENTENCES = 150


def crash_repeatedly(desk, reviewer, rounds, seed):
    """Each round kills each command once. Gives how many of the kills met a running process."""
    chance = Random(seed)
    wrong = [f"Day {n} saw [the Isle{n}]GPE and [Ada]PERSON ." for n in range(SENTENCES)]
    expected = list(wrong)
    corpus = write_conll(desk.folder / "corpus.conll", *wrong)
    durations = {}

    def run_through(*command):
        started = time.monotonic()
        desk.run(*command)
        durations[command[0]] = time.monotonic() - started

    def kill(*command):
        process = desk.start(*command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        # Mostly past start-up, where nothing can go wrong.
        time.sleep(durations[command[0]] * chance.uniform(0.45, 0.95))
        process.kill()
        return process.wait() != 0

    run_through("push", "corpus.conll", "--limit", 10, *RULES)
    run_through("pull")
    run_through("apply", "--in-place")
    project, killed = desk.project(), 0
    for number in range(1, rounds + 1):
        before = tuple(expected)
        push = ("push", "--limit", 10 + number * (SENTENCES - 10) // rounds, *RULES)
        killed += kill(*push)
        run_through(*push)
        for _ in range(3):
            reviewer.answer(task := reviewer.next(project), "accept")
            day = int(task["data"]["text"].split()[1])
            expected[day] = wrong[day].replace("[the ", "the [")
        killed += kill("pull")
        run_through("pull")
        killed += kill("apply", "--in-place")
        assert read_back(corpus) in (before, tuple(expected))
        run_through("apply", "--in-place")
        assert read_back(corpus) == tuple(expected)
        texts = [task["data"]["text"] for task in desk.tasks()]
        assert len(texts) == len(set(texts))
    assert desk.status()["verdicts"] == 3 * rounds
    assert sorted(path.name for path in desk.folder.iterdir()) == [".spanmend", "corpus.conll"]
    return killed
