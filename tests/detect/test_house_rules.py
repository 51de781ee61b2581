"""A team's own conventions: rules that win, rules switched off, and finding out what the corpus does."""

import json
import pickle

import pytest

import spanmend
from spanmend.detect.rules import RuleSet
from spanmend.detect.run import detect
from tests.support import SHARED, bracketed, needs_shared, run, write_conll

KEEP_THE = 'action = "extend"\nside = "start"\ntypes = ["ORG"]\nwords = ["the"]'
NAMES = ("Senate", "Navy", "Treasury", "Post", "Union", "Academy")


def setting(folder, lines, rules, **options):
    (folder / "rules.toml").write_text("".join(f"[[rule]]\n{rule}\n" for rule in rules))
    corpus = spanmend.read_corpus([write_conll(folder / "a.conll", *lines)])
    return corpus, spanmend.DetectOptions(rules_file=folder / "rules.toml", **options)


def fixed(folder, line, *rules, **options):
    corpus, options = setting(folder, [line], rules, detector=("rules",), profile="ontonotes", **options)
    tokens, spans = corpus.sentences[0][:2]
    return bracketed(tokens, spanmend.Edit.union(one.fix for one in detect(corpus, options)).apply(spans))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("the [World Bank]ORG", "[the World Bank]ORG"),
        ("[the Red Cross]ORG", "[the Red Cross]ORG"),
        ("[the Red Cross 's ,]ORG", "[the Red Cross]ORG 's ,"),
        ("[the United States]GPE", "the [United States]GPE"),
    ],
)
def test_an_own_rule_wins_and_the_others_do_the_rest(tmp_path, line, expected):
    assert fixed(tmp_path, line, KEEP_THE) == expected


def test_no_count_guess_or_opinion_undoes_an_own_rule(tmp_path):
    lines = [f"On day {day} we met the [{name}]ORG ." for day in range(6) for name in NAMES]
    lines.append("Then we met [the Navy]ORG .")
    corpus, options = setting(tmp_path, lines, [KEEP_THE])
    opinion = write_conll(tmp_path / "other.conll", "Then we met the [Navy]ORG .")
    ranking, trim = spanmend.RankOptions(predictions=(opinion,)), (spanmend.Span(4, 5, "ORG"),)

    def trims(options):
        queue = spanmend.ReviewQueue.scan(corpus, options, ranking)
        candidate = queue.candidate(len(lines) - 1)
        findings = (*candidate.findings, *(option.finding for option in candidate.options), *queue.proposals())
        return [one for one in findings if one.sentence == candidate.sentence and one.fix and one.fix.added == trim]

    assert trims(spanmend.DetectOptions())
    assert not trims(options)
    assert not trims(spanmend.DetectOptions(("tagger", "mentions"), rules_file=options.rules_file))


@needs_shared
def test_an_own_rule_finds_the_same_under_every_profile(tmp_path):
    (tmp_path / "rules.toml").write_text(f"[[rule]]\n{KEEP_THE}")
    corpus = spanmend.read_corpus([SHARED / "corpora/ontonotes-types/en-earnings21.conll"])

    def flagged(profile):
        options = spanmend.DetectOptions(("rules",), profile=profile, rules_file=tmp_path / "rules.toml")
        return {one.sentence for one in detect(corpus, options) if one.detector == "rule-1"}

    assert len(flagged("none")) == 371
    assert flagged(None) == flagged("none")


@pytest.mark.parametrize(
    ("skipped", "expected"),
    [
        ("determiner", "[the Navy]ORG in [the US]GPE ,"),
        ("determiner,punctuation", "[the Navy]ORG in [the US ,]GPE"),
        ("determiner:ORG", "[the Navy]ORG in the [US]GPE ,"),
        ("Determiner:org,gpe", "[the Navy]ORG in [the US]GPE ,"),
        ("punctuation:GPE", "the [Navy]ORG in the [US ,]GPE"),
        ("determiner:SPECIES", "the [Navy]ORG in the [US]GPE ,"),
    ],
)
def test_a_rule_is_switched_off_for_all_types_or_for_some(tmp_path, skipped, expected):
    assert fixed(tmp_path, "[the Navy]ORG in [the US ,]GPE", skip_rule=(skipped,)) == expected


@pytest.mark.parametrize(
    ("skipped", "message"),
    [("article", "no rule 'article'"), ("title:PERSNO", "Is it 'PERSON'"), ("edges:ORG", "covers all types")],
)
def test_a_mistaken_switch_is_refused(tmp_path, skipped, message):
    with pytest.raises(spanmend.SpanmendError, match=message):
        fixed(tmp_path, "[Ada]PERSON", skip_rule=(skipped,))


def test_the_settings_file_can_switch_a_rule_off(tmp_path):
    write_conll(tmp_path / "a.conll", "See [the Navy]ORG .")
    (tmp_path / "spanmend.toml").write_text('skip-rule = ["determiner:ORG"]')
    assert (
        "Switched off: determiner:ORG"
        in run("scan", "a.conll", "--detector", "rules", "--fail-above", 0, cwd=tmp_path).stderr
    )


ADD = 'action = "add"\nto = "ORG"\nwords = ["FDA", "AT&T", "Red Cross", "Red Cross Society"]'


@pytest.mark.parametrize(
    ("line", "rules", "expected"),
    [
        ("FDA and fda and [FDA rule]LAW", [ADD], "[FDA]ORG and fda and [FDA rule]LAW"),
        ("AT & T and Red Cross Society", [ADD], "[AT & T]ORG and [Red Cross Society]ORG"),
        ("the FDA", [ADD, KEEP_THE], "[the FDA]ORG"),
        ("[now]TIME and now", ['action = "add"\nto = "TIME"\nwords = ["now"]'], "[now]TIME and [now]TIME"),
        (
            "Q3 and Q33 and Q4",
            ['action = "add"\nto = "DATE"\nregex = "Q[1-4]"\nexcept = ["Q4"]'],
            "[Q3]DATE and Q33 and Q4",
        ),
        ("[about]PERCENT [30]PERCENT [%]PERCENT", ['action = "merge"'], "[about 30 %]PERCENT"),
        ("[Rome]GPE [Ada]PERSON", ['action = "merge"'], "[Rome]GPE [Ada]PERSON"),
        ("[Rome]GPE [Oslo]GPE", ['action = "merge"\ntypes = ["PERCENT"]'], "[Rome]GPE [Oslo]GPE"),
        ("[Rome]GPE , [Ohio]GPE [Lima]GPE", ['action = "merge"\nwords = [","]'], "[Rome , Ohio]GPE [Lima]GPE"),
        ("[Yale]ORG [Press]PRODUCT", ['action = "merge"\nto = "ORG"'], "[Yale Press]ORG"),
        (
            "[Bank]ORG of the [Nile]GPE",
            ['action = "merge"\nwords = ["of the"]\ntypes = ["ORG", "GPE"]\nto = "ORG"'],
            "[Bank of the Nile]ORG",
        ),
    ],
)
def test_adding_and_merging(tmp_path, line, rules, expected):
    assert fixed(tmp_path, line, *rules) == expected
    assert fixed(tmp_path, expected, *rules) == expected


def test_own_rules_can_be_sent_to_another_process(tmp_path):
    corpus, options = setting(tmp_path, ["the FDA"], [ADD], profile="none")
    rules = RuleSet.for_corpus(corpus, options)
    assert rules.check(corpus.sentences[0]) == pickle.loads(pickle.dumps(rules)).check(corpus.sentences[0]) != []


def test_a_trim_that_would_leave_an_ordinary_word_becomes_an_unticked_deletion(tmp_path):
    lines = [f"We were there on day {day} with [Ada]PERSON ." for day in range(30)]
    corpus, options = setting(tmp_path, [*lines, "So [there 's]PERSON [Bo 's]PERSON hat ."], [], profile="ontonotes")
    there, name = (one for one in sorted(detect(corpus, options)) if one.detector == "possessive")
    assert (there.fix.added, name.fix.added) == ((), (spanmend.Span(3, 4, "PERSON"),))
    assert there.confidence < 0.8 <= name.confidence


@pytest.fixture
def german(tmp_path):
    firms = ("Alpha", "Beta", "Gamma", "Delta", "Omega", "Sigma")
    lines = [f"Heute sagt die [{firm} GmbH]ORG , dass [{firm}]ORG wächst ." for firm in firms for _ in range(2)]
    lines += [f"Dann kam Frau [{name}]PER dazu ." for name in ("Kurz", "Lang", "Groß", "Klein", "Alt")]
    lines += ["Wir lesen [die Zeit]ORG ."] * 3 + ["Wir mögen [die Beta]ORG GmbH sehr ."]
    return write_conll(tmp_path / "de.conll", *lines)


def test_conventions_are_found_in_any_language(german):
    rows = json.loads(run("conventions", german, "--json").stdout)
    found = {(row["type"], row["side"], row["word"]): (row["inside"], row["outside"], row["majority"]) for row in rows}
    assert found["ORG", "start", "die"] == (4, 12, "outside")
    assert found["ORG", "end", "GmbH"] == (12, 1, "inside")
    assert found["PER", "start", "Frau"] == (0, 5, "outside")
    assert "[die Beta]ORG GmbH" in run("conventions", german, "--type", "org").stdout


def test_the_written_rules_mend_the_exceptions_and_spare_names(german, tmp_path):
    rules = tmp_path / "rules.toml"
    run("conventions", german, "--write-rules", rules)
    (line,) = run("scan", german, "--rules-file", rules, "--detector", "rules", "--json").stdout.splitlines()
    assert json.loads(line)["suggested"] == ["O", "O", "O", "B-ORG", "I-ORG", "O", "O"]
    assert "exists" in run("conventions", german, "--write-rules", rules, status=2).stderr


def test_any_word_survives_the_rules_file(tmp_path):
    word = '"\\\x7f😀'
    lines = [f"[{word} {name}]ORG and [{name}]ORG" for name in NAMES] + [f"{word} [Guard]ORG"]
    corpus = spanmend.read_corpus([write_conll(tmp_path / "a.conll", *lines)])
    (tmp_path / "rules.toml").write_text(spanmend.rules_file(spanmend.conventions(corpus)))
    (finding,) = detect(corpus, spanmend.DetectOptions(("rules",), profile="none", rules_file=tmp_path / "rules.toml"))
    assert finding.fix.added == (spanmend.Span(0, 2, "ORG"),)
