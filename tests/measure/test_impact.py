import json
from dataclasses import replace
from importlib.metadata import PackageNotFoundError

import pytest

from spanmend.corpus.model import Corpus
from spanmend.corpus.reading import read_corpus
from spanmend.errors import MissingExtra, SpanmendError
from spanmend.measure.impact import ImpactOptions, measure_impact, saved_study
from spanmend.measure.studies import training
from spanmend.measure.studies.splits import TooLittleData, split_corpus
from spanmend.measure.studies.tables import impact_tables
from tests.measure.support import corpus, read_both, stories, write_versions
from tests.support import run, write_conll

HERE = ImpactOptions(seeds=2, workers=1)


@pytest.fixture
def versions(tmp_path):
    return read_both(write_versions(tmp_path))


@pytest.fixture
def trained(monkeypatch):
    """The jobs that are really run."""
    jobs, real = [], training.run
    monkeypatch.setattr(training, "run", lambda job: jobs.append(job) or real(job))
    return jobs


def numbers(part):
    return [number for document in part for number in document]


def test_one_file_is_split_by_document_and_alike_in_both_versions(versions):
    old, new = map(split_corpus, versions)
    assert old == new
    assert [len(numbers(part)) for part in old[:3]] == [140, 20, 40]
    documents = [{versions[0].sentences[number].document for number in numbers(part)} for part in old[:3]]
    assert sum(map(len, documents)) == len(set.union(*documents)) == 40


@pytest.mark.parametrize("size", [3, 12, 500])
def test_without_documents_blocks_are_drawn(tmp_path, size):
    split = split_corpus(corpus(tmp_path / "all.conll", *["[Ada]PER left"] * size))
    assert all(split[:3])
    assert sorted(numbers(split.train + split.dev + split.test)) == list(range(size))


@pytest.mark.parametrize("names", [("train", "dev", "test"), ("train", "test"), ("train", "dev")])
def test_the_corpus_keeps_its_own_test_set(tmp_path, names):
    whole = read_corpus([write_conll(tmp_path / f"{name}.conll", *stories(50, flawed=True)) for name in names])
    split = split_corpus(whole)
    assert [whole.locate(number)[0].role for number in numbers(split.test)] == [names[-1]] * 50
    assert split.dev
    assert not {*numbers(split.train)} & {*numbers(split.dev)}


def test_a_tiny_corpus_is_refused(tmp_path):
    tiny = corpus(tmp_path / "a.conll", "[Ada]PER left")
    with pytest.raises(TooLittleData, match="too few sentences"):
        measure_impact(tiny, tiny)


def test_the_gain_shows_in_the_type_that_was_corrected(versions):
    study = measure_impact(*versions, HERE)
    frame = study.frame().set_index(["effect", "name"])
    assert frame.loc["training", "GPE"].low > 30
    assert frame.loc["training", "PERSON"].delta == pytest.approx(0, abs=3)
    assert frame.loc["training_on_original_test", "all"].delta < 0
    assert (frame.delta["test"] + frame.delta["training"]).tolist() == pytest.approx(frame.delta["both"].tolist())
    rows = [row[0] for row in impact_tables(study)[2].rows]
    assert rows == ["Names", "All names", "GPE †", "PERSON", "Values", "All values", "DATE"]


def test_results_are_broken_down_by_genre(tmp_path):
    def version(flawed):
        files = []
        for seed, (role, genre) in enumerate([("train", "news"), ("test", "news"), ("test", "talk")]):
            lines = stories(60, flawed=flawed and genre == "news", seed=seed)
            (file,) = corpus(tmp_path / f"{role}-{genre}.conll", *lines).files
            files.append(replace(file, role=role, genre=genre))
        return Corpus(files)

    frame = measure_impact(version(True), version(False), HERE).frame()
    deltas = frame.query("scope == 'genre' and effect == 'test'").set_index("name").delta
    assert deltas["talk"] == 0 > deltas["news"]


def test_an_interrupted_study_resumes(tmp_path, versions, trained):
    def interrupt(step, share):
        if len(trained) == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        measure_impact(*versions, HERE, cache=tmp_path / "cache", progress=interrupt)
    resumed = measure_impact(*versions, HERE, cache=tmp_path / "cache")
    assert len(trained) == 4
    assert resumed == measure_impact(*versions, HERE) == saved_study(*versions, tmp_path / "cache")


def test_the_cache_follows_the_data_and_survives_damage(tmp_path, versions, trained):
    cache = tmp_path / "cache"
    measure_impact(*versions, HERE, cache=cache)
    assert not any("Lovelace" in path.read_text() for path in cache.iterdir())
    relabelled = corpus(tmp_path / "newer.conll", *(line.replace("GPE", "LOC") for line in stories(200, flawed=False)))
    assert saved_study(versions[0], relabelled, cache) is None
    measure_impact(versions[0], relabelled, HERE, cache=cache)
    assert len(trained) == 6  # the original's two runs were reused
    for path in cache.glob("run-*"):
        path.write_text("{")
    measure_impact(*versions, HERE, cache=cache)
    assert len(trained) == 10


def test_a_missing_extra_gives_its_install_command_before_any_training(versions, trained, monkeypatch):
    def version(library):
        if library == "stanza":
            raise PackageNotFoundError(library)
        return "1"

    monkeypatch.setattr(training, "version", version)
    with pytest.raises(MissingExtra, match=r"pip install --overrides overrides.txt '\.\[stanza\]'"):
        measure_impact(*versions, replace(HERE, trainers=["tagger", "stanza"]))
    assert not trained


def test_an_unknown_trainer_lists_the_known_ones(versions):
    with pytest.raises(SpanmendError, match="tagger, spacy, stanza, flair"):
        measure_impact(*versions, ImpactOptions(trainers=["bert"]))


def test_the_command_trains_in_parallel_and_leads_with_the_training_gain(tmp_path, versions):
    command = ("impact", "old.conll", "new.conll", "--seeds", 2, "--jobs", 2)
    output = " ".join(run(*command, cwd=tmp_path).stdout.split())
    assert output.startswith("Gain from better training data, on a fixed test set")
    assert "flatters it" in output
    study = json.loads(run(*command, "--json", cwd=tmp_path).stdout)
    assert study["results"] == measure_impact(*versions, HERE).model_dump()["results"]
