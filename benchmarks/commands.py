"""Every command that needs no server, and the library, at three sizes; `check` and `stats` beside seqscore.

python -m benchmarks.commands LARGE.conll [TOKENS...]

LARGE.conll is a two-column BIO file, from which the smaller sizes are cut. Its "corrected" copy has lost a mention in
every tenth sentence.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from spanmend.corpus.reading import read_corpus
from spanmend.corpus.writing import write_corpus

LIBRARY = """import spanmend as s
corpus = s.read_corpus(["a.conll"])
changes = {c.sentence: c.suggested for c in s.ReviewQueue.scan(corpus).best(100) if c.suggested is not None}
s.write_corpus(corpus, changes, "out")
s.compare(corpus, corpus.relabelled(changes)).statistics()"""
COMMANDS = {
    "`--help`": "spanmend --help",
    "`check`": "spanmend check a.conll",
    "seqscore `validate`": "seqscore validate --labels BIO a.conll",
    "`stats`": "spanmend stats a.conll b/a.conll",
    "`score`": "spanmend score a.conll b/a.conll",
    "seqscore `score`": "seqscore score --labels BIO --reference a.conll b/a.conll",
    "`hardeval`": "spanmend hardeval a.conll",
    "`mentions`": "spanmend mentions a.conll",
    "`find`, a common word": "spanmend find a.conll --phrase the",
    "`relabel`, renaming PERSON": "spanmend relabel a.conll --type PERSON --to PER --yes --workspace renamed",
    "`conventions`": "spanmend conventions a.conll",
    "`scan --detector rules --since`": "spanmend scan a.conll --detector rules --since b/a.conll --json",
    "`scan --detector paper`": "spanmend scan a.conll --detector paper --json",
    "`scan`": "spanmend scan a.conll --json",
    "`patch make`": "spanmend patch make a.conll b/a.conll --output a.patch",
    "`patch apply`": "spanmend patch apply a.conll a.patch --output c.conll",
    "`impact`": "spanmend impact a.conll b/a.conll",
    "`report`, after `impact`": "spanmend report a.conll b/a.conll",
    "Library: load, scan, save, Table 1": "python library.py",
}


def prepare(large, tokens, folder):
    with large.open(encoding="utf-8") as source, (folder / "a.conll").open("w", encoding="utf-8") as target:
        for line in source:
            target.write(line)
            tokens -= bool(line.strip())
            if tokens <= 0 and not line.strip():
                break
    corpus = read_corpus([folder / "a.conll"])
    write_corpus(corpus, {n: found.spans[1:] for n, found in enumerate(corpus.sentences) if n % 10 == 0}, folder / "b")
    (folder / "library.py").write_text(LIBRARY)


def seconds(command, folder):
    """Of a second run too, where that is cheap and no cache makes it another job."""
    program, *arguments = command.split()
    times = []
    while not times or (len(times) < 3 and times[0] < 1.5 and arguments[0] not in ("impact", "relabel")):
        started = time.perf_counter()
        subprocess.run(
            [Path(sys.executable).with_name(program), *arguments], cwd=folder, capture_output=True, check=True
        )
        times.append(time.perf_counter() - started)
    return min(times)


def main():
    sizes = [int(size) for size in sys.argv[2:]] or [1_000, 100_000, 2_000_000]
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(size)) for size in sizes]
        for size, folder in zip(sizes, folders, strict=True):
            folder.mkdir()
            prepare(Path(sys.argv[1]), size, folder)
        print(f"| Seconds | {' | '.join(f'{size:,} tokens' for size in sizes)} |\n|---|" + "---:|" * len(sizes))
        for name, command in COMMANDS.items():
            print(f"| {name} | {' | '.join(f'{seconds(command, folder):.2f}' for folder in folders)} |", flush=True)


if __name__ == "__main__":
    main()
