import pytest

from spanmend.corpus.options import ReadOptions
from spanmend.corpus.reading import find_files, read_corpus
from spanmend.corpus.writing import write_corpus
from spanmend.errors import CorpusError
from tests.corpus.cases import spans
from tests.support import write_conll


def make(folder, *names):
    return [write_conll(folder / name, "[Ada]PER left") for name in names]


@pytest.mark.parametrize(
    ("name", "role"),
    [
        *[(name, "train") for name in ("eng.train", "latest.txt", "device.conll", "test/train.txt", "all.tsv")],
        *[(name, "dev") for name in ("eng.testa", "valid.txt", "en_ewt-ud-dev.iob2", "development/a.txt")],
        *[(name, "test") for name in ("eng.testb", "NerTest.txt", "test2.bio", "conll-test/a/b.txt")],
    ],
)
def test_roles_are_guessed_from_names(tmp_path, name, role):
    make(tmp_path, name)
    assert [(source.name, source.role) for source in find_files([tmp_path])] == [(name, role)]


def test_given_roles_win_and_count_as_inputs(tmp_path):
    make(tmp_path, "all/a.conll", "all/held/test.conll", "all/held/b.conll", "extra.conll")
    options = ReadOptions(dev=(tmp_path / "all/held",), test=(tmp_path / "all/held/b.conll", tmp_path / "extra.conll"))
    roles = {source.name: source.role for source in find_files([tmp_path / "all"], options)}
    assert roles == {"a.conll": "train", "held/b.conll": "test", "held/test.conll": "dev", "extra.conll": "test"}
    with pytest.raises(CorpusError, match="both --dev and --test"):
        find_files([], ReadOptions(dev=options.test, test=options.test))


def test_a_folder_scan_leaves_out_what_is_no_corpus(tmp_path, caplog):
    make(tmp_path, "a.txt", "readme.conll", ".spanmend/a.txt", "corrected/a.txt", "out/a.txt", "README.md", "LICENSE")
    (tmp_path / "notes.txt").write_text("To do: check the dates.\n")
    (tmp_path / "labels.txt").write_text("O\nB-PER\nI-PER\n")
    (tmp_path / "spanmend.toml").write_text("")
    (tmp_path / "loop").symlink_to(tmp_path)
    corpus = read_corpus([tmp_path], exclude=[tmp_path / "out"])
    assert [file.name for file in corpus.files] == ["a.txt", "readme.conll"]
    assert "notes.txt" in caplog.text
    assert "README" not in caplog.text


def test_a_broken_corpus_in_a_folder_is_an_error(tmp_path):
    make(tmp_path, "train.txt")
    (tmp_path / "test.txt").write_text("Ada B-PER\nleft O\nhome\n")
    with pytest.raises(CorpusError, match=r"test\.txt, line 3: 'home' has no tag"):
        read_corpus([tmp_path])


def test_only_names_that_collide_get_longer(tmp_path):
    paths = make(tmp_path, "en/train.txt", "en/dev.txt", "de/train.txt")
    assert [source.name for source in find_files([*paths, paths[0]])] == ["en/train.txt", "dev.txt", "de/train.txt"]
    assert [source.name for source in find_files(paths[:2])] == ["train.txt", "dev.txt"]


def test_an_ontonotes_tree(tmp_path):
    for split, genre in [("train", "nw"), ("development", "bc"), ("test", "wb")]:
        folder = tmp_path / f"v4/data/{split}/data/english/annotations/{genre}/dev/00"
        folder.mkdir(parents=True)
        for kind in ("gold_conll", "auto_conll", "gold_skel"):
            (folder / f"a_0001.v4_{kind}").write_text("#begin document (a)\na 0 0 Ada N * - - - - (PERSON) -\n")
    corpus = read_corpus([tmp_path])
    assert [(file.role, file.genre) for file in corpus.files] == [("dev", "bc"), ("test", "wb"), ("train", "nw")]
    assert [source.role for source in find_files([tmp_path / "v4/data/test/data/english"])] == ["test"]
    written = write_corpus(corpus, {1: spans("[Ada]ORG")}, tmp_path / "corrected")
    assert written == [tmp_path / "corrected" / file.path.relative_to(tmp_path) for file in corpus.files]
    assert ["(ORG)" in path.read_text() for path in written] == [False, True, False]


def test_nothing_is_written_unless_every_file_can_be(tmp_path):
    corpus = read_corpus(make(tmp_path, "a.txt", "b.txt"))
    with pytest.raises(CorpusError, match="not within"):
        write_corpus(corpus, {0: (), 1: spans("a b [c]X")}, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_copy_never_replaces_its_original(tmp_path):
    make(tmp_path, "a.txt")
    corpus = read_corpus(str(tmp_path))
    with pytest.raises(CorpusError, match="would replace this original"):
        write_corpus(corpus, {0: ()}, tmp_path)
    [copy] = write_corpus(corpus, {0: iter([(1, 2, "X")])}, str(tmp_path / "out"))
    assert read_corpus(copy).sentences[0].spans == spans("a [b]X")


def test_missing_paths_and_empty_folders(tmp_path):
    with pytest.raises(CorpusError, match="no such file"):
        find_files([tmp_path / "absent"])
    with pytest.raises(CorpusError, match="no corpus file"):
        find_files([tmp_path])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("manual.xml", "<doc><p>Tag <PER>Bo</PER> and each <kw>name</kw>.</p></doc>"),
        ("howto.txt", "Call it with <arg>path</arg> first.\n"),
        ("README.txt", "It was <PER>Bo</PER> in <LOC>Rome</LOC> once.\n"),
        ("counts.csv", "type,n\nPER,4\nLOC,2\nO,31\n"),
        ("ids.txt", "0 O\n1 B-LOC\n2 I-LOC\n"),
        ("config.json", '{"id2label": {"0": "O", "1": "B-LOC", "2": "I-LOC"}, "layers": 2}'),
    ],
)
def test_what_only_happens_to_read_as_a_corpus_is_passed_over(tmp_path, caplog, name, text):
    write_conll(tmp_path / "train.txt", "[Ada]PER left [Oslo]LOC")
    (tmp_path / name).write_text(text)
    assert [file.name for file in read_corpus(tmp_path).files] == ["train.txt"]
    assert name in caplog.text


def test_a_file_with_no_sign_counts_alone_or_with_the_types_of_the_rest(tmp_path):
    (tmp_path / "more.txt").write_text("So <PER>Bo</PER> saw <LOC>Rome</LOC>\n")
    assert len(find_files(tmp_path)) == 1
    for name in ("train.txt", "citation.tsv", "notice_test.txt"):
        write_conll(tmp_path / name, "[Ada]PER left [Oslo]LOC")
    assert len(find_files(tmp_path)) == 4


def test_an_archive_in_a_folder_is_named_as_one(tmp_path, caplog):
    make(tmp_path, "train.txt")
    (tmp_path / "test.txt.xz").write_bytes(b"\xfd7zXZ")
    assert len(read_corpus(tmp_path).files) == 1
    assert "test.txt.xz: an archive, which is not read" in caplog.text
