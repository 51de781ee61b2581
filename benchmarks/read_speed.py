"""CPU time and peak memory of `spanmend check` on one corpus in each format, beside `seqscore validate`.

    python -m benchmarks.read_speed CORPUS.conll [--format NAME]

CORPUS is a BIO column file, which both programs read as it is. The other formats are made from it.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from multiprocessing import Process
from pathlib import Path

from benchmarks.writers import WRITERS
from spanmend.corpus.reading import read_file


def measure(name, *command):
    """Print the best of three runs."""
    usages = []
    for _ in range(3):
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{name} failed")
        usages.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024))
    print("{:44} {:6.2f} s {:6} MB".format(name, *min(usages)), flush=True)


def convert(corpus, write, target):
    target.write_bytes(write(read_file(corpus).sentences))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--format", action="append", choices=WRITERS)
    arguments = parser.parse_args()
    programs = Path(sys.executable).parent
    measure("seqscore, columns", programs / "seqscore", "validate", "--labels", "BIO", arguments.corpus)
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.format or WRITERS:
            file_name, write = WRITERS[name]
            target = Path(folder, file_name)
            # In a process of its own, since a child's peak memory starts from its parent's.
            writer = Process(target=convert, args=(arguments.corpus, write, target))
            writer.start()
            writer.join()
            measure(f"spanmend, {name}", programs / "spanmend", "check", target)


if __name__ == "__main__":
    main()
