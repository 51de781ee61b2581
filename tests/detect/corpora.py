"""Small corpora for the detectors' tests."""

from pathlib import Path

from spanmend.corpus.model import Corpus, CorpusFile
from spanmend.corpus.reading import read_corpus, read_file
from spanmend.detect.options import DetectOptions
from spanmend.detect.run import detect
from tests.support import ROOT, bracketed, sentence

SAMPLE = ROOT / "connector" / "sample"
CORRECTED_SAMPLE = Path(__file__).parent / "sample-corrected"
_FLAT_LAYOUT = read_file("any.conll", data=b"Ada B-PER\nsang O\n").layout


def file_of(lines, role="train"):
    """A file in memory, from sentences or their bracketed form."""
    sentences = [sentence(line) if isinstance(line, str) else line for line in lines]
    return CorpusFile(Path(role), role, b"", sentences, _FLAT_LAYOUT, role)


def corpus_of(*lines):
    return Corpus([file_of(lines)])


def read_sample(folder):
    return read_corpus(sorted(folder.glob("*.conll")))


def found(corpus, *detectors, **options):
    return detect(corpus, DetectOptions(detector=detectors, **options))


def fixed(corpus, finding):
    """A finding's sentence after its fix, in brackets."""
    tokens, spans = corpus.sentences[finding.sentence][:2]
    return bracketed(tokens, finding.fix.apply(spans))


def mended(line, **options):
    """A sentence after all of the rules' fixes, in brackets."""
    corpus = corpus_of(line)
    tokens, spans = corpus.sentences[0][:2]
    for finding in found(corpus, "rules", **options):
        assert finding.fix.fits(spans)
        spans = finding.fix.apply(spans)
    return bracketed(tokens, spans)
