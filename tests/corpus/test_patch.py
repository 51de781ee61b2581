import json
from pathlib import Path

import pytest

from spanmend.corpus.model import Corpus
from spanmend.corpus.patch import make_patch, patched_spans, read_patch
from spanmend.corpus.reading import read_corpus
from spanmend.corpus.writing import render
from spanmend.errors import CorpusError
from tests.corpus import exports
from tests.corpus.cases import read, shown
from tests.support import run, write_conll

STORED = Path(__file__).parent / "patches"
FILLER = " ".join(f"word{number}" for number in range(70))
ORIGINAL = ("[the Acme]ORG board met Zelda", FILLER, "Yes", "[Quito]PER slept")
CORRECTED = ("the [Acme]ORG board met [Zelda]PER", FILLER, "Yes", "[Quito]GPE slept")


@pytest.fixture
def folder(tmp_path):
    corpora = [write_conll(tmp_path / "old.conll", *ORIGINAL)], [write_conll(tmp_path / "new.conll", *CORRECTED)]
    (tmp_path / "fix.patch").write_bytes(make_patch(*map(read_corpus, corpora)).to_bytes())
    return tmp_path


def test_make_and_apply(folder):
    assert "2 of 4 sentences" in run("patch", "make", "old.conll", "new.conll", "--output", "made", cwd=folder).stdout
    lines = (folder / "made").read_text().splitlines()
    assert lines[0] == "spanmend-patch 2"
    assert lines[2:-1] == [
        "0\t-\t0\t7\tORG",
        "0\t+\t3\t7\tORG",
        "0\t+\t15\t20\tPER",
        "3\t-\t0\t5\tPER",
        "3\t+\t0\t5\tGPE",
    ]
    run("patch", "apply", "old.conll", "made", "--output", "out.conll", cwd=folder)
    assert (folder / "out.conll").read_bytes() == (folder / "new.conll").read_bytes()


def test_folders(tmp_path):
    for name, lines in (("old", ORIGINAL), ("new", CORRECTED)):
        write_conll(tmp_path / name / "dev.conll", *lines[:2])
        write_conll(tmp_path / name / "sub/train.conll", *lines[2:])
    run("patch", "make", "old", "new", "--output", "fix.patch", cwd=tmp_path)
    run("patch", "apply", "old", "fix.patch", "--output", "out", cwd=tmp_path)
    for name in ("dev.conll", "sub/train.conll"):
        assert (tmp_path / "out" / name).read_bytes() == (tmp_path / "new" / name).read_bytes()


def test_it_applies_to_another_format_and_after_a_trip_through_windows(folder):
    (folder / "fix.patch").write_text((folder / "fix.patch").read_text(), "utf-8-sig", newline="\r\n")
    texts = [
        ("the  Acme board met Zelda", [[0, 9, "ORG"]]),
        (FILLER, []),
        ("Yes", []),
        ("Quito slept", [[0, 5, "PER"]]),
    ]
    file = read("\n".join(json.dumps({"text": text, "label": label}) for text, label in texts))
    data = render(file, patched_spans(Corpus([file]), read_patch(folder / "fix.patch")))
    assert json.loads(data.splitlines()[0])["label"] == [[5, 9, "ORG"], [20, 25, "PER"]]


@pytest.mark.parametrize(
    ("lines", "flags", "message"),
    [
        (ORIGINAL[:3], [], "4 sentences, and this one has 3"),
        ((*ORIGINAL[:2], "No", ORIGINAL[3]), [], "another text"),
        (CORRECTED, [], "applied already"),
        ((*ORIGINAL[:3], "[Quito]ORG slept"), ["--other-labels"], "line 80: the patch does not fit"),
    ],
)
def test_nothing_is_written_if_it_does_not_fit(folder, lines, flags, message):
    write_conll(folder / "other.conll", *lines)
    assert (
        message
        in run("patch", "apply", "other.conll", "fix.patch", "--output", "out", *flags, cwd=folder, status=2).stderr
    )
    assert not (folder / "out").exists()


def test_other_labels_elsewhere_can_be_allowed(folder):
    corpus = read_corpus([write_conll(folder / "other.conll", *ORIGINAL[:2], "[Yes]ORG", ORIGINAL[3])])
    assert patched_spans(corpus, read_patch(folder / "fix.patch"), other_labels=True).keys() == {0, 3}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a\tB-X\nb\tO\n\nc\tI-X\n\nd\tB-X\n", "a\tB-X\nb\tO\n\nc\tB-X\n\nd\tB-X\n"),
        ("a\tB-X\n \tI-X\nb\tO\n \tO\nc\tB-X\n", "a\tB-X\n \tO\nb\tO\n \tB-X\nc\tI-X\n"),
    ],
    ids=["a repaired tag", "spaces as tokens"],
)
def test_changes_that_move_no_visible_edge(tmp_path, old, new):
    corpus = Corpus([read(old)])
    (tmp_path / "p").write_bytes(make_patch(corpus, Corpus([read(new)])).to_bytes())
    assert render(corpus.files[0], patched_spans(corpus, read_patch(tmp_path / "p"))) == new.encode()


def test_a_tiny_corpus_cannot_be_guessed_from_its_patch():
    def patch(name):
        return make_patch(*(Corpus([read(f"I O\nam O\nthe O\n{name} {tag}\n")]) for tag in ("O", "B-PER"))).to_bytes()

    secret = patch("1234")
    assert sum(patch(guess) == secret for guess in range(1000, 3000)) > 3


def test_a_patch_holds_labels_only():
    with pytest.raises(CorpusError, match="line 3: the text differs"):
        make_patch(Corpus([read("a O\n\nb O\n")]), Corpus([read("a O\n\nc O\n")]))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("spanmend-patch", "diff", "not a patch"),
        ("patch 2", "patch 3", "version '3'"),
        ("patch 2", "patch 1", "line 8"),
        ("GPE", "LOC", "line 8: this checksum does not match"),
        ("\nend", "\n#", "line 7: the patch stops here"),
    ],
)
def test_a_damaged_patch(folder, old, new, message):
    (folder / "fix.patch").write_text((folder / "fix.patch").read_text().replace(old, new))
    with pytest.raises(CorpusError, match=message):
        read_patch(folder / "fix.patch")


def stored(version):
    return (STORED / f"format-{version}.patch").read_bytes()


def applied(data, folder):
    """The stored original with a patch applied."""
    (folder / "given.patch").write_bytes(data)
    corpus = read_corpus([STORED / "original.conll"])
    return render(corpus.files[0], patched_spans(corpus, read_patch(folder / "given.patch")))


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_patch_of_each_format_applies(tmp_path, version):
    patch = STORED / f"format-{version}.patch"
    said = run("patch", "apply", STORED / "original.conll", patch, "--output", tmp_path / "out").stderr
    assert (tmp_path / "out").read_bytes() == (STORED / "corrected.conll").read_bytes()
    assert ("cannot prove that it is whole" in said) == (version == 1)


def test_the_latest_format_is_written_as_it_is_stored():
    versions = (read_corpus([STORED / name]) for name in ("original.conll", "corrected.conll"))
    assert make_patch(*versions).to_bytes() == stored(2)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    "trip",
    [
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
        lambda data: data.decode().encode("utf-16"),
        lambda data: data.replace(b"\n", b" \n\n# a comment\n"),
        lambda data: data.expandtabs(),
        lambda data: data.rstrip(),
    ],
    ids=["Windows", "UTF-16", "comments", "spaces for tabs", "no last line break"],
)
def test_a_patch_survives_what_changes_no_field(tmp_path, version, trip):
    assert applied(trip(stored(version)), tmp_path) == (STORED / "corrected.conll").read_bytes()


def test_any_cut_and_any_lost_doubled_or_altered_line_is_refused(tmp_path):
    whole = stored(2)
    lines = whole.splitlines(keepends=True)
    damaged = [whole[:length] for length in range(len(whole.rstrip()))]
    damaged += [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(len(whole.rstrip()))]
    for at in range(len(lines)):
        damaged += [b"".join(lines[:at] + lines[at + 1 :]), b"".join(lines[: at + 1] + lines[at:])]
    for data in damaged:
        (tmp_path / "p").write_bytes(data)
        with pytest.raises(CorpusError):
            read_patch(tmp_path / "p")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("5\tGPE\n", "5\tGP", "line 8: the patch stops at 'GP'"),
        ("5\tGPE\n", "5\tLO", "line 8: the patch stops at 'LO'"),
        ("5\tGPE\n", "5", "line 8: .* a field is missing"),
        ("5\tGPE\n", "5\tGPE\n3\t+\t0\t5\tGPE\n", "line 9: .* the same mention"),
        ("5\tGPE\n", "5\tPER\n", "line 8: .* the same mention"),
        ("2\t!\n", "2\t!\n2\t!\n", "line 7: .* only line"),
        ("2\t!", "3\t!", "line 7: .* only line"),
        ("3\t+", "1\t+", "line 8: .* out of order"),
        ("3\t+", "9\t+", "line 8: .* only 4 sentences"),
        ("labels=", "labels=0", "line 2: the header is damaged"),
    ],
)
def test_format_1_is_checked_as_far_as_it_can_be(tmp_path, old, new, message):
    with pytest.raises(CorpusError, match=message):
        applied(stored(1).replace(old.encode(), new.encode()), tmp_path)


@pytest.mark.parametrize("kind", ["a  b", 'a\\"b', "a\tb", "É", "\udcc9", "\ud800"])
def test_any_type_goes_through_a_patch(tmp_path, kind):
    old, new = (Corpus([read(json.dumps({"text": "Ada won", "label": [[0, 3, one]]}))]) for one in ("X", kind))
    (tmp_path / "p").write_text(make_patch(old, new).to_bytes().decode("utf-8"), "utf-8")
    assert patched_spans(old, read_patch(tmp_path / "p")) == {0: new.sentences[0].spans}


def test_a_patch_that_counts_whole_records_still_applies(tmp_path):
    run("patch", "apply", STORED / "original.json", STORED / "format-1-documents.patch", "--output", tmp_path / "out")
    assert (tmp_path / "out").read_bytes() == (STORED / "corrected.json").read_bytes()


def test_a_patch_from_before_nested_mentions_were_read_keeps_those(tmp_path):
    run("patch", "apply", STORED / "nested.jsonl", STORED / "format-1-nested.patch", "--output", tmp_path / "out")
    assert shown(read((tmp_path / "out").read_bytes()))[:2] == [
        "The [Bank of [Peru]GPE]ORG lent money .",
        "The mayor of [Lima]GPE spoke .",
    ]


def test_a_patch_on_whole_records_is_carried_over_to_their_sentences(tmp_path):
    old, new = (exports.lines(exports.record(text)) for text in ("Ada left. Bo came.", "Ada left. [Bo]PER came."))
    (tmp_path / "p").write_bytes(
        make_patch(*(Corpus([read(one, whole_records=True)]) for one in (old, new))).to_bytes()
    )
    assert patched_spans(Corpus([read(old)]), read_patch(tmp_path / "p")) == {1: ((0, 1, "PER"),)}


def test_a_patch_may_remove_a_mention_that_held_two_sentences_together(tmp_path):
    old, new = (
        exports.lines(exports.record(text)) for text in ("See [Oslo. Bo]LOC came.", "See [Oslo]LOC. [Bo]PER came.")
    )
    corpus = Corpus([read(old)])
    (tmp_path / "p").write_bytes(make_patch(corpus, Corpus([read(new)])).to_bytes())
    assert render(corpus.files[0], patched_spans(corpus, read_patch(tmp_path / "p"))).decode() == new
    with pytest.raises(CorpusError, match=r"runs past the end of this sentence\. Give --whole-records"):
        make_patch(Corpus([read(new)]), corpus)
