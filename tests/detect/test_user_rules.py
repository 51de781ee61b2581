import pytest

from spanmend.errors import SpanmendError
from tests.detect.corpora import corpus_of, found, mended

TRIM = 'action = "trim"\nside = "start"\nwords = ["der", "die"]\n'


@pytest.fixture
def rules(tmp_path):
    def write(*tables, encoding="utf-8"):
        path = tmp_path / "spanmend.toml"
        path.write_text("".join(f"[[rule]]\n{table}\n" for table in tables), encoding)
        return {"rules_file": path, "profile": "general"}

    return write


@pytest.mark.parametrize(
    ("table", "before", "after"),
    [
        (TRIM, "[Die Bahn]ORG und [der Rhein ,]LOC", "Die [Bahn]ORG und der [Rhein]LOC ,"),
        (TRIM, "[die]ORG", "[die]ORG"),
        (TRIM + 'types = ["LOC"]', "[die Bahn]ORG", "[die Bahn]ORG"),
        (TRIM + 'except = ["Die Zeit"]', "[Die Zeit]ORG", "[Die Zeit]ORG"),
        ('action = "trim"\nside = "both"\nwords = "*"', "[* Bahn *]ORG", "* [Bahn]ORG *"),
        ('action = "trim"\nside = "end"\nwords = ["先生"]', "[王 先 生]PER", "[王]PER 先 生"),
        ('action = "trim"\nside = "start"\nwords = ["l\'"]', "[L’ Italie]LOC", "L’ [Italie]LOC"),
        ('action = "extend"\nside = "end"\nwords = ["& Co.", "AG"]', "[Kurz]ORG & Co. AG", "[Kurz & Co. AG]ORG"),
        ('action = "extend"\nside = "start"\nwords = ["St."]', "in St. [Gallen]LOC", "in [St. Gallen]LOC"),
        ('action = "extend"\nside = "end"\nwords = ["AG"]', "[Kurz]ORG [AG]LOC", "[Kurz]ORG [AG]LOC"),
        ('action = "extend"\nside = "both"\nwords = ["x"]', "[A]ORG x [B]ORG", "[A x]ORG [B]ORG"),
        ('action = "retype"\nregex = ".+straße"\nto = "FAC"', "[Hochstraße]LOC [Bonn]LOC", "[Hochstraße]FAC [Bonn]LOC"),
        ('action = "retype"\ntypes = "GPE"\nto = "LOC"', "[Bonn]GPE [Bahn]ORG", "[Bonn]LOC [Bahn]ORG"),
        (
            'action = "delete"\nwords = ["Regierung"]',
            "[Regierung]ORG [Regierung Kohl]ORG",
            "Regierung [Regierung Kohl]ORG",
        ),
    ],
)
def test_actions(rules, table, before, after):
    assert mended(before, **rules(table)) == after


def test_a_rule_is_a_detector_with_its_own_reason(rules):
    options = rules(TRIM + 'name = "Artikel"\nreason = "Ohne Artikel"', encoding="utf-8-sig")
    (finding,) = found(corpus_of("[die Bahn]ORG", "[Bonn ,]LOC"), "artikel", **options)
    assert (finding.detector, finding.reason, finding.pattern) == ("Artikel", "Ohne Artikel", "Ohne Artikel")


def test_rules_that_undo_each_other_suggest_nothing(rules):
    options = rules(TRIM, TRIM.replace("trim", "extend"))
    assert found(corpus_of("[die Bahn]ORG", "die [Bahn]ORG"), "rules", **options) == []


def test_a_type_is_meant_as_written(rules):
    options = rules('action = "delete"\ntypes = ["AGE"]')
    assert mended("[5]AGE [1990]DATE", **options) == "5 [1990]DATE"


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('action = "chop"', "rule 2: the action is 'chop'.*trim, extend, retype, delete"),
        ('words = ["a"]', "rule 2: the action is missing"),
        (TRIM + 'typs = ["ORG"]', "rule 2: a trim rule has no key 'typs'"),
        ('action = "trim"\nwords = ["a"]', "the side is missing"),
        ('action = "trim"\nside = "end"', "matches nothing"),
        ('action = "retype"\nwords = ["a"]', "new type is missing"),
        ('action = "retype"\nwords = ["a"]\nto = "A B"', "'A B'"),
        ('action = "delete"\nregex = "("', "not a regular expression"),
        ('action = "delete"\nwords = [1]', "list of texts"),
        ('action = "delete"\nwords = ["a"]\nname = "determiner"', "'determiner'.*another name"),
        ("action = trim", "line 7.*TOML"),
    ],
)
def test_mistakes_are_named(rules, table, message):
    with pytest.raises(SpanmendError, match=message):
        found(corpus_of("a"), **rules(TRIM, table))


@pytest.mark.parametrize("header", ["[rule]", "[[rules]]"])
def test_a_wrong_header_is_not_ignored(tmp_path, header):
    (tmp_path / "rules.toml").write_text(f"{header}\n{TRIM}")
    with pytest.raises(SpanmendError, match=r"\[\[rule\]\]"):
        found(corpus_of("a"), rules_file=tmp_path / "rules.toml")


@pytest.mark.parametrize("written", ["PERSON", "PERR"])
def test_a_near_miss_of_a_type_is_not_ignored(rules, written):
    with pytest.raises(SpanmendError, match=f"no type '{written}'.*'PER'"):
        found(corpus_of("[Ann]PER"), **rules(f'{TRIM}types = ["{written}"]'))
