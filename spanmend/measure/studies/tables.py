"""The paper's Tables 3 and 4 and their companions, worded and formatted for reading."""

from spanmend.measure.studies.study import FEWEST_MENTIONS, Result, Study
from spanmend.measure.table import Table

_GAIN = ("F1 before", "F1 after", "Delta", "95% interval", "Err. red.")
_TEST_SETS = {"training": "corrected", "training_on_original_test": "original"}
_TRAINING_NOTE = (
    "Before: trained on the original data. After: trained on the corrected data. "
    "The original test set still holds its errors, so it counts against a model that has unlearned them."
)
_FLATTERY = (
    "Our own tagger also proposes spanmend's fixes, which flatters it on a test set that was corrected with them. "
    "Its gain on the original test set is free of that; spaCy, Stanza and Flair are independent checks."
)


def impact_tables(study: Study) -> list[Table]:
    """The training gain comes first: Table 3 changes the test set too, and so cannot show that a model improved."""
    tables = [_training_table(study), _overall_table(study), _types_table(study), _breakdown_table(study)]
    return [table for table in tables if table.rows]


def _describe(study: Study) -> str:
    """How the study was made."""
    sizes = ", ".join(f"{count:,} {role}" for role, count in study.sentences.items())
    trainers = " ".join(f"{trainer}: {description}." for trainer, description in study.trainers.items())
    return f"Preset {study.preset}. {trainers} Seeds: {study.seeds}. Sentences: {sizes}; {study.split}."


def caveats(study: Study) -> list[str]:
    """What a reader must know before trusting the figures."""
    left_out = study.unshared_sentences
    applies = {
        _FLATTERY: "tagger" in study.trainers,
        "With one seed, the intervals leave out the variance of training.": study.seeds == 1,
        f"The test set has under {FEWEST_MENTIONS} {_units(study)}: too few to judge.": study.results[0].rare,
        "Models are trained and scored on the outermost mentions.": study.layer_kind == "nested",
        "Each token has one tag, so F1 over all tags is the accuracy.": study.layer_kind == "tags",
        f"Sentences that only one version has are left out: {left_out:,}.": left_out > 0,
    }
    return [caveat for caveat in applies if applies[caveat]]


def _training_table(study: Study) -> Table:
    rows = [
        [result.model, _TEST_SETS[result.effect], *_gain(result)]
        for result in study.results
        if result.scope == "all" and result.effect in _TEST_SETS
    ]
    note = " ".join([_TRAINING_NOTE, *caveats(study), _describe(study)])
    return Table("Gain from better training data, on a fixed test set", ["Model", "Test set", *_GAIN], rows, note)


def _overall_table(study: Study) -> Table:
    rows = [[both.model, *_gain(both), *_delta(test)] for both, test in _beside(study, "test") if both.scope == "all"]
    note = (
        "As in the paper, the training and the test data change at once. Test gain: the part of the delta that the "
        "corrected test set gives to the old model. Err. red.: delta / (100 - F1 before)."
    )
    header = ["Model", *_GAIN, "Test gain", "95% interval"]
    return Table("Table 3. Impact on overall performance", header, rows, note)


def _types_table(study: Study) -> Table:
    pairs = sorted(_beside(study, "training"), key=lambda pair: (pair[0].scope, pair[0].name))
    rows: list[list[str]] = []
    for kind in ("names", "values", "tags"):
        if members := [
            pair for pair in pairs if pair[0].kind == kind or (pair[0].scope, pair[0].name) == ("kind", kind)
        ]:
            heading = [] if kind == "tags" else [[kind.capitalize()]]
            rows += [*heading, *(_part_row(*pair) for pair in members)]
    label = "tag" if study.layer_kind == "tags" else "type"
    return Table(f"Table 4. Impact by {label}", _part_header(study, label), rows, _part_note(study, ("type",)))


def _breakdown_table(study: Study) -> Table:
    pairs = [pair for pair in _beside(study, "training") if pair[0].scope in ("genre", "file")]
    scope = pairs[0][0].scope if pairs else ""
    rows = [_part_row(*pair) for pair in sorted(pairs, key=lambda pair: pair[0].name)]
    return Table(f"Impact by {scope}", _part_header(study, scope), rows, _part_note(study, ("genre", "file")))


def _beside(study: Study, effect: str) -> list[tuple[Result, Result]]:
    """Each result of the paper's comparison, with another effect on the same model and data."""
    both, other = ([result for result in study.results if result.effect == name] for name in ("both", effect))
    return list(zip(both, other, strict=True))


def _units(study: Study) -> str:
    return "tokens" if study.layer_kind == "tags" else "mentions"


def _part_header(study: Study, part: str) -> list[str]:
    return [part.capitalize(), "Model", _units(study).capitalize(), *_GAIN, "Training gain", "95% interval"]


def _part_row(both: Result, training: Result) -> list[str]:
    name = f"All {both.name}" if both.scope == "kind" else both.name
    return [name + " †" * both.rare, both.model, f"{both.mentions:,}", *_gain(both), *_delta(training)]


def _part_note(study: Study, scopes: tuple[str, ...]) -> str:
    note = "Before and after are as in Table 3. Training gain: on the corrected test set."
    rare = any(result.rare for result in study.results if result.scope in scopes)
    return note + f" † Under {FEWEST_MENTIONS} test {_units(study)}: too rare to judge." * rare


def _gain(result: Result) -> list[str]:
    reduction = "" if result.error_reduction is None else f"{result.error_reduction:z.2f}%"
    return [f"{result.before:.2f}", f"{result.after:.2f}", *_delta(result), reduction]


def _delta(result: Result) -> list[str]:
    return [f"{result.delta:+z.2f}", f"[{result.low:+z.2f}, {result.high:+z.2f}]"]
