"""From paths to a corpus."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from spanmend.corpus.model import Corpus, CorpusFile, Role, Sentence, Spans
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.schemes import from_bio, to_bio


class Source(NamedTuple):
    path: Path
    name: str
    role: Role
    genre: str | None


def find_files(paths: Iterable[Path | str], options: ReadOptions = ReadOptions(), *, exclude: Iterable[Path] = ()) -> list[Source]:
    found = []
    given: list[tuple[Path, Role | None]] = [(Path(p), None) for p in paths]
    given += [(p, "train") for p in options.train] + [(p, "dev") for p in options.dev] + [(p, "test") for p in options.test]
    for root, role in given:
        for path in sorted(p for p in root.rglob("*") if p.is_file()) if root.is_dir() else [root]:
            name = path.relative_to(root).as_posix() if root.is_dir() else path.name
            guess: Role = "dev" if "dev" in name else "test" if "test" in name else "train"
            found.append(Source(path, name, role or guess, None))
    return list({source.path.resolve(): source for source in found}.values())


def read_corpus(paths: Iterable[Path | str], options: ReadOptions = ReadOptions(), *, exclude: Iterable[Path] = ()) -> Corpus:
    return Corpus([read_file(s.path, options, name=s.name, role=s.role) for s in find_files(paths, options, exclude=exclude)])


@dataclass
class _Layout:
    data: bytes
    sentences: list[Sentence]

    def describe(self) -> dict[str, str | int]:
        return {"format": "columns"}

    def cannot_hold(self, sentence: int, spans: Spans) -> str | None:
        return None

    def rewrite(self, changes: Mapping[int, Spans], appended: Sequence[Sentence] = ()) -> bytes:
        lines = self.data.split(b"\n")
        for place, spans in changes.items():
            sentence = self.sentences[place]
            for at, tag in enumerate(to_bio(spans, len(sentence.tokens)), sentence.line - 1):
                head, _, tail = lines[at].rpartition(lines[at].split()[-1])
                lines[at] = head + tag.encode() + tail
        new = ["\n" + "".join(f"{t}\t{g}\n" for t, g in zip(s.tokens, to_bio(s.spans, len(s.tokens)))) for s in appended]
        return b"\n".join(lines) + "".join(new).encode()


def read_file(
    path: Path | str, options: ReadOptions = ReadOptions(), *, name: str | None = None, role: Role = "train",
    genre: str | None = None, data: bytes | None = None,
) -> CorpusFile:
    path = Path(path)
    data = path.read_bytes() if data is None else data
    sentences: list[Sentence] = []
    tokens: list[str] = []
    tags: list[str] = []
    document = 0
    for number, line in enumerate([*data.decode("utf-8-sig", "surrogateescape").split("\n"), ""], 1):
        cells = line.rstrip("\r").split("\t") if "\t" in line else line.split()
        if cells and cells[0] == "-DOCSTART-":
            document += bool(sentences and sentences[-1].document == document)
        elif line.strip():
            tokens.append(cells[0])
            tags.append(cells[-1])
        elif tokens:
            sentences.append(Sentence(tuple(tokens), from_bio(tags), number - len(tokens), document))
            tokens, tags = [], []
    return CorpusFile(path, name or path.name, data, sentences, _Layout(data, sentences), role, genre)
